import pandas as pd
from airflow import DAG
from airflow.decorators import task

from checks import checked


@checked
def size(frame: pd.DataFrame):
    return len(frame)


@task
def total():
    return size(pd.DataFrame())


with DAG("flow", schedule=None):
    total()
