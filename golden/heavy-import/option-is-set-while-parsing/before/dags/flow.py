import pandas as pd
from airflow import DAG
from airflow.decorators import task

pd.options.display.precision = 2


@task
def total():
    return pd.Series([1 / 3]).to_string()


with DAG("flow", schedule=None):
    total()
