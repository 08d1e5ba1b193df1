from functools import cache

from airflow.models import Variable


@cache
def get_count():
    return int(Variable.get("count"))
