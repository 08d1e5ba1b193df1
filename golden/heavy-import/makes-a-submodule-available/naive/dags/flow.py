import pandas as pd
from airflow import DAG
from airflow.decorators import task

assert pd.__version__


@task
def total():
    return pd.io.formats.csvs.__name__


with DAG("flow", schedule=None):
    total()
