from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from sources import make_registry

registry = make_registry()


@task
def a():
    ORDERS = registry.source("orders", Variable.get("bucket"))

    return ORDERS


@task
def everything():
    return registry.sources


with DAG("flow", schedule=None):
    everything() >> a()
