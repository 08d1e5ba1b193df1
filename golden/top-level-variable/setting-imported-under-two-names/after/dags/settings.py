from functools import lru_cache

from airflow.models import Variable


@lru_cache
def get_count():
    return int(Variable.get("count"))
