from airflow import DAG
from airflow.decorators import task
from settings import get_bucket


@task
def go():
    return get_bucket()


with DAG("flow", schedule=None):
    go()
