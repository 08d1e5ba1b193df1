from functools import lru_cache

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable


@lru_cache
def get_prices():
    return Variable.get("prices", deserialize_json=True)


def add(name):
    get_prices()[name] = 1


@task
def total():
    add("tram")
    return sum(get_prices().values())


with DAG("flow", schedule=None):
    total()
