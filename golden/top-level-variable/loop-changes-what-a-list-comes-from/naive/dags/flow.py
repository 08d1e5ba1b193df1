from functools import cache

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable


@cache
def get_config():
    return Variable.get("export", deserialize_json=True)


@cache
def get_tables():
    return get_config()["tables"]


@cache
def get_names():
    return [table["name"] for table in get_tables()]


def summary():
    return get_names()


@task
def load():
    for table in get_tables():
        table["name"] = "stg_" + table["name"]
    return summary()


with DAG("flow", schedule=None):
    load()
