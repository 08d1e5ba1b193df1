from airflow import DAG
from airflow.hooks.base import BaseHook
from airflow.operators.python import PythonOperator


def f(host):
    return host or "localhost"


conn = BaseHook.get_connection("db")
with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f, op_kwargs={"host": conn.host})
