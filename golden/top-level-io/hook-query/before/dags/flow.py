from airflow import DAG
from airflow.decorators import task
from airflow.hooks.base import BaseHook

hook = BaseHook.get_connection("store").get_hook()
rows = hook.get_records("select 1 union select 2")


@task
def total():
    return len(rows)


with DAG("flow", schedule=None):
    total()
