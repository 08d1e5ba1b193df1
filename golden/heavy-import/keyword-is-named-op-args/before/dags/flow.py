from airflow import DAG
from airflow.operators.python import PythonOperator
from fares import total

with DAG("flow", schedule=None):
    PythonOperator(task_id="total", python_callable=total, op_args=[1], op_kwargs={"op_args": 2})
