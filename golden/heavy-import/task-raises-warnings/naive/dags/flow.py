import warnings

from airflow import DAG
from airflow.operators.python import PythonOperator


def method():
    from airflow.hooks.http_hook import HttpHook

    return HttpHook("GET").method


def total():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return method()


with DAG("flow", schedule=None):
    PythonOperator(task_id="total", python_callable=total)
