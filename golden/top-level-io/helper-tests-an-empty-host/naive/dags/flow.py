from airflow import DAG
from airflow.decorators import task


def endpoint(host):
    return host or "default.example.org"


@task
def connect(host):
    return endpoint(host)


with DAG("flow", schedule=None):
    connect("{{ conn.api.host }}")
