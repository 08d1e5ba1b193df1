import functools

from airflow.models import Variable


@functools.cache
def get_bucket():
    return Variable.get("bucket")
