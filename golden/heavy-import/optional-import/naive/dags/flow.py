from airflow import DAG
from airflow.decorators import task



@task
def total():
    import polars as pl

    return pl is None


with DAG("flow", schedule=None):
    total()
