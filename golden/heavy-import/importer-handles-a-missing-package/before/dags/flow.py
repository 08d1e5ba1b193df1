from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator

try:
    from lib import load
except ImportError:
    load = None
with DAG("flow", schedule=None):
    if load:
        PythonOperator(task_id="load", python_callable=load)
    BashOperator(task_id="b", bash_command="true")
