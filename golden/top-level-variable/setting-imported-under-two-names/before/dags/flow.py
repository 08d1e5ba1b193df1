from airflow import DAG
from airflow.decorators import task

from settings import COUNT
from settings import COUNT as PAGES


@task
def show():
    return COUNT + PAGES


with DAG("flow", schedule=None):
    show()
