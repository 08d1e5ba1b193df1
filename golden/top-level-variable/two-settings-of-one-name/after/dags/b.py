from functools import lru_cache

from airflow.models import Variable


@lru_cache
def fetch_bucket():
    return Variable.get("b_bucket")
