from airflow import DAG
from airflow.decorators import task


@task
def total():
    import pandas as pd  # noqa: PLC0415

    return int(pd.Series([1]).sum())


with DAG("flow", schedule=None):
    total()
