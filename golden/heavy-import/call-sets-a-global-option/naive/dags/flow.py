from airflow import DAG
from airflow.operators.python import PythonOperator


def f():
    import numpy as np

    return np.geterr()["divide"]


with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f)
