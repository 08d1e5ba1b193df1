import json
from pathlib import Path

from airflow import DAG
from airflow.operators.bash import BashOperator


with DAG("flow", schedule=None):
    for rate in json.loads(Path(__file__).with_name("rates.json").read_text()):
        BashOperator(task_id=f"rate_{rate}", bash_command="true")
