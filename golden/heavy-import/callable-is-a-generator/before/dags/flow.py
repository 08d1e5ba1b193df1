from airflow import DAG
from airflow.operators.python import PythonOperator
from ledgers import total

with DAG("flow", schedule=None):
    PythonOperator(task_id="total", python_callable=total)
