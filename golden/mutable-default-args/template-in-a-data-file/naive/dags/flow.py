import tomllib
from pathlib import Path

from airflow import DAG
from airflow.operators.bash import BashOperator

DEFAULTS = {"email": "a@example.org,b@example.org"}
STEPS = tomllib.loads(Path(__file__).with_name("steps.toml").read_text())

with DAG("flow", schedule=None, default_args=DEFAULTS):
    for name, command in STEPS.items():
        BashOperator(task_id=name, bash_command=command)
