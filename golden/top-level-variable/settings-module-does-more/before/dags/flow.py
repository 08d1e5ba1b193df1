import os

from airflow import DAG
from airflow.operators.bash import BashOperator

from setup import setting

with DAG("flow", schedule=None, tags=[os.environ.get("TEAM", "none")]):
    BashOperator(task_id="show", bash_command='echo "$A"', env={"A": setting("zone")})
