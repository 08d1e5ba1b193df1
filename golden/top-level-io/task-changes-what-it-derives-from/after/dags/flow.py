import os
from functools import cache

from airflow import DAG
from airflow.operators.python import PythonOperator


@cache
def get_df():
    import pandas as pd

    return pd.read_csv(os.path.join(os.path.dirname(__file__), "a.csv"))


@cache
def get_total():
    return len(get_df())


def share():
    return len(get_df()) / get_total()


def f():
    get_df()  # fetched once, before the work starts
    get_total()  # fetched once, before the work starts

    get_df().dropna(inplace=True)
    return share()


with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f)
