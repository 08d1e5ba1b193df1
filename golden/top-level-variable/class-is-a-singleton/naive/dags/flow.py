from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from settings import Settings


@task
def show():
    SETTINGS = Settings(Variable.get("region"))

    return SETTINGS.region


@task
def other():
    return Settings().region


with DAG("flow", schedule=None):
    other() >> show()
