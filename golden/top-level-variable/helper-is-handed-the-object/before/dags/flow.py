from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator

from etl import load
from sources import Source

orders = Source("orders")

with DAG("flow", schedule=None):
    check = BashOperator(task_id="check", bash_command=f"echo {orders.path()} exists")
    check >> PythonOperator(task_id="load", python_callable=load, op_args=[orders])
