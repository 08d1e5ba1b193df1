import numpy
import numpy.linalg
from airflow import DAG
from airflow.decorators import task


@task
def total():
    return float(numpy.linalg.norm(numpy.array([3, 4])))


with DAG("flow", schedule=None):
    total()
