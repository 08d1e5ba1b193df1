import sqlite3

from airflow import DAG
from airflow.operators.bash import BashOperator



with DAG("flow", schedule=None):
    for (shelf,) in store.execute("select 'maps'").fetchall():
        BashOperator(task_id=shelf, bash_command="true")
