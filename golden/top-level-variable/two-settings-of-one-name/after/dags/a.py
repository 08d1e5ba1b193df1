from functools import lru_cache

from airflow.models import Variable


@lru_cache
def get_bucket():
    return Variable.get("a_bucket")
