from airflow import DAG
from airflow.decorators import task

from settings import COUNT, REGION


@task
def describe():
    return REGION * COUNT


with DAG("other", schedule=None):
    describe()
