from airflow import DAG
from airflow.decorators import task
from settings import BUCKET


@task
def go():
    return BUCKET


with DAG("flow", schedule=None):
    go()
