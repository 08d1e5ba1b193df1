from airflow import DAG
from airflow.decorators import task



@task
def total():
    from numpy import *
    return int(arange(3).sum())


with DAG("flow", schedule=None):
    total()
