from types import MappingProxyType

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

SETTINGS = MappingProxyType({"bucket": Variable.get("bucket")})


@task
def show(settings):
    return settings["bucket"]


with DAG("flow", schedule=None):
    show(SETTINGS)
