import pandas as pd
from airflow import DAG
from airflow.operators.python import PythonOperator


with DAG("flow", schedule=None):
    PythonOperator(task_id="total", python_callable=lambda: int(pd.Series([1]).sum()))
