from airflow import DAG
from airflow.decorators import task



@task
def total():
    import pandas as pd

    return pd.Series([1 / 3]).to_string()


with DAG("flow", schedule=None):
    total()
