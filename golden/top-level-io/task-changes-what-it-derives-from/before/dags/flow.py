import os

from airflow import DAG
from airflow.operators.python import PythonOperator
import pandas as pd

df = pd.read_csv(os.path.join(os.path.dirname(__file__), "a.csv"))
TOTAL = len(df)


def share():
    return len(df) / TOTAL


def f():
    df.dropna(inplace=True)
    return share()


with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f)
