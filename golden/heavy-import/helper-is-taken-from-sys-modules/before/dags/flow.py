from airflow import DAG
from airflow.operators.python import PythonOperator
from fares import total
from registry import loaded

with DAG("flow", schedule=None):
    PythonOperator(task_id="total", python_callable=total)
    PythonOperator(task_id="loaded", python_callable=loaded, retries=loaded())
