from airflow import DAG
from airflow.operators.python import PythonOperator
import numpy as np

old = np.seterr(all="raise")


def f():
    return np.geterr()["divide"]


with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f)
