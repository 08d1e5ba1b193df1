from airflow import DAG
from airflow.decorators import task
from airflow.hooks.base import BaseHook


@task
def total(port):
    return port + 1


with DAG("flow", schedule=None):
    total("{{ conn.archive.port }}")
