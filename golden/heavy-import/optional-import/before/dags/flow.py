from airflow import DAG
from airflow.decorators import task

try:
    import polars as pl
except ImportError:
    pl = None


@task
def total():
    return pl is None


with DAG("flow", schedule=None):
    total()
