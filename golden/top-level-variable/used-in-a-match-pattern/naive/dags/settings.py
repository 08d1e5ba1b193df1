from functools import cache

from airflow.models import Variable


@cache
def get_mode():
    return Variable.get("a")
