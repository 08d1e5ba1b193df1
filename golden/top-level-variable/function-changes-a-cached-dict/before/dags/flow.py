from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from settings import configure, get_settings

SETTINGS = configure(Variable.get("region"))


@task
def show():
    return SETTINGS["region"]


@task
def other():
    return get_settings()["region"]


with DAG("flow", schedule=None):
    other() >> show()
