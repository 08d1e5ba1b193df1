from functools import lru_cache

from airflow.models import Variable

OWNER = "ops"


@lru_cache
def get_lane():
    return Variable.get("lane")
