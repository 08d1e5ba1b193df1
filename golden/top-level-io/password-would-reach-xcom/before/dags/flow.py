from airflow import DAG
from airflow.decorators import task
from airflow.hooks.base import BaseHook

archive = BaseHook.get_connection("archive")


@task
def total():
    return f"clerk:{archive.password}"


with DAG("flow", schedule=None):
    total()
