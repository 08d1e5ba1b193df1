from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from settings import configure, get_settings


@task
def show():
    SETTINGS = configure(Variable.get("region"))

    return SETTINGS["region"]


@task
def other():
    return get_settings()["region"]


with DAG("flow", schedule=None):
    other() >> show()
