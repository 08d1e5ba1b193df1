from functools import cache

from airflow.models import Variable


@cache
def get_bucket():
    return Variable.get("bucket")
