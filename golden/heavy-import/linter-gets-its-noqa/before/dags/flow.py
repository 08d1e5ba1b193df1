import pandas as pd
from airflow import DAG
from airflow.decorators import task


@task
def total():
    return int(pd.Series([1]).sum())


with DAG("flow", schedule=None):
    total()
