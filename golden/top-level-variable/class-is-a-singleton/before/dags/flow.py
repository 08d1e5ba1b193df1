from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from settings import Settings

SETTINGS = Settings(Variable.get("region"))


@task
def show():
    return SETTINGS.region


@task
def other():
    return Settings().region


with DAG("flow", schedule=None):
    other() >> show()
