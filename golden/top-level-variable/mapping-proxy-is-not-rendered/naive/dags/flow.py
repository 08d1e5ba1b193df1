from types import MappingProxyType

from airflow import DAG
from airflow.decorators import task

SETTINGS = MappingProxyType({"bucket": "{{ var.value.bucket }}"})


@task
def show(settings):
    return settings["bucket"]


with DAG("flow", schedule=None):
    show(SETTINGS)
