from airflow import DAG
from airflow.operators.python import PythonOperator


def f(host):
    return host or "localhost"


with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f, op_kwargs={"host": "{{ conn.db.host }}"})
