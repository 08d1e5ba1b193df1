from airflow import DAG
from airflow.decorators import task


@task
def total():
    import numpy
    import numpy.linalg

    return float(numpy.linalg.norm(numpy.array([3, 4])))


with DAG("flow", schedule=None):
    total()
