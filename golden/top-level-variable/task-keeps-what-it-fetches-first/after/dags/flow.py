from functools import lru_cache

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable


@lru_cache
def get_limit():
    return int(Variable.get("limit"))


def ceiling(name):
    try:
        return {"rows": get_limit()}[name]
    except KeyError:
        return 0


@task
def total():
    limit = get_limit()

    count = ceiling("rows")
    return count + limit * (limit - 1)


with DAG("flow", schedule=None):
    total()
