from airflow import DAG
from airflow.decorators import task

from checks import checked


@checked
def size(frame: "pd.DataFrame"):
    return len(frame)


@task
def total():
    import pandas as pd

    return size(pd.DataFrame())


with DAG("flow", schedule=None):
    total()
