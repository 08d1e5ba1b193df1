from airflow import DAG
from airflow.operators.python import PythonOperator
from a import get_bucket
from b import fetch_bucket


def f():
    return get_bucket(), fetch_bucket()


with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f)
