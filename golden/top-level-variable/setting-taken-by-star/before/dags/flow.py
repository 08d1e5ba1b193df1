from airflow import DAG
from airflow.decorators import task

from settings import *


@task
def show():
    return REGION


with DAG("flow", schedule=None):
    show()
