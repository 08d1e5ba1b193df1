import pandas as pd
from airflow import DAG
from airflow.operators.bash import BashOperator


def days():
    return [day.day for day in pd.date_range("2025-01-01", periods=2)]


with DAG("flow", schedule=None):
    for day in days():
        BashOperator(task_id=f"day_{day}", bash_command="true")
