from airflow import DAG
from airflow.decorators import task
from airflow.hooks.base import BaseHook

conn = BaseHook.get_connection("api")


def endpoint(host):
    return host or "default.example.org"


@task
def connect(host):
    return endpoint(host)


with DAG("flow", schedule=None):
    connect(conn.host)
