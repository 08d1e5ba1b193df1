from functools import lru_cache

from airflow.models import Variable

OWNER = "data"


@lru_cache
def get_region():
    return Variable.get("region")
