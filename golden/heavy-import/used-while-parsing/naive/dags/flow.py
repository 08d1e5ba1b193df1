from airflow import DAG
from airflow.decorators import task


@task
def total():
    import pandas as pd

    return int(pd.Series([1]).sum())


with DAG("flow", schedule=None):
    for day in pd.date_range("2025-01-01", periods=2):
        total.override(task_id=f"day_{day.day}")()
