from pathlib import Path

import pandas as pd
from airflow import DAG
from airflow.decorators import task

orders = pd.read_csv(Path(__file__).with_name("orders.csv"))
ROWS_READ = len(orders)


def clean(frame):
    frame.dropna(inplace=True)


def summary():
    return {"read": ROWS_READ, "kept": len(orders)}


@task
def load():
    clean(orders)
    return summary()


with DAG("flow", schedule=None):
    load()
