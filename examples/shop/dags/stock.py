"""Counts the stock of each store."""

from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

with DAG("stock", schedule=None):
    for store in Variable.get("stores", "north,south").split(","):
        BashOperator(task_id=f"count_{store}", bash_command=f"echo {store}")
