from functools import lru_cache

from airflow.models import Variable

OWNER = "ops"


@lru_cache
def get_zone():
    return Variable.get("zone")


@lru_cache
def get_token():
    return Variable.get("api_token")
