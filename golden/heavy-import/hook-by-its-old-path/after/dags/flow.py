from airflow import DAG
from airflow.decorators import task


@task
def method():
    from airflow.hooks.http_hook import HttpHook

    return HttpHook(method="GET").method


with DAG("flow", schedule=None):
    method()
