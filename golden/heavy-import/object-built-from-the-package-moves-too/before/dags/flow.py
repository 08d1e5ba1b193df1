import numpy as np
from airflow import DAG
from airflow.decorators import task

# One weight for each zone.
WEIGHTS = np.array([1, 2, 3])


@task
def total():
    return int(WEIGHTS.sum())


with DAG("flow", schedule=None):
    total()
