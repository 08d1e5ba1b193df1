import os

from airflow import DAG
from airflow.operators.bash import BashOperator


with DAG("flow", schedule=None, tags=[os.environ.get("TEAM", "none")]):
    BashOperator(task_id="show", bash_command='echo "$A"', env={"A": "{{ var.value.zone }}"})
