from functools import cache

from airflow.models import Variable


@cache
def fetch_bucket():
    return Variable.get("b_bucket")
