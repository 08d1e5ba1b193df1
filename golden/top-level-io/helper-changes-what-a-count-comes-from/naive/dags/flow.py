from functools import cache
from pathlib import Path

from airflow import DAG
from airflow.decorators import task


@cache
def get_orders():
    import pandas as pd

    return pd.read_csv(Path(__file__).with_name("orders.csv"))


@cache
def get_rows_read():
    return len(get_orders())


def clean(frame):
    frame.dropna(inplace=True)


def summary():
    return {"read": get_rows_read(), "kept": len(get_orders())}


@task
def load():
    clean(get_orders())
    return summary()


with DAG("flow", schedule=None):
    load()
