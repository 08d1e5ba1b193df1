from airflow import DAG
from airflow.decorators import task

@np.vectorize
def double(number):
    return number * 2


@task
def total():
    import numpy as np

    return int(np.sum(double([1, 2])))


with DAG("flow", schedule=None):
    total()
