from airflow import DAG
from airflow.decorators import task

from numpy import *


@task
def total():
    return int(arange(3).sum())


with DAG("flow", schedule=None):
    total()
