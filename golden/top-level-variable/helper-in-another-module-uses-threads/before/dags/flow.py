from airflow import DAG
from airflow.decorators import task

from labels import everything


@task
def show():
    return everything()


with DAG("flow", schedule=None):
    show()
