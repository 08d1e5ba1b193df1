from airflow import DAG
from airflow.operators.python import PythonOperator
from a import BUCKET as A
from b import BUCKET as BB


def f():
    return A, BB


with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f)
