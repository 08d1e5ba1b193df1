from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator

START = datetime(2024, 1, 1)

with DAG("weirs", schedule=None, start_date=START):
    BashOperator(task_id="work", bash_command="echo done")

if START.year > 2024:
    with DAG("weirs_new", schedule=None):
        BashOperator(task_id="work", bash_command="echo done")
