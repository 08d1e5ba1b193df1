from airflow import DAG
from airflow.decorators import task
from airflow.hooks.http_hook import HttpHook


@task
def method():
    return HttpHook(method="GET").method


with DAG("flow", schedule=None):
    method()
