import pandas as pd
from airflow import DAG
from airflow.decorators import task


@task
def total():
    return int(pd.Series([1]).sum()) + formula()


def formula():
    return eval("len(pd.Series([1, 2]))")


with DAG("flow", schedule=None):
    total()
