from airflow import DAG
from airflow.decorators import task


@task
def total() -> "dict[str, pd.Timestamp | int]":
    import pandas as pd

    return {"rows": len(pd.Series([1]))}


with DAG("flow", schedule=None):
    total()
