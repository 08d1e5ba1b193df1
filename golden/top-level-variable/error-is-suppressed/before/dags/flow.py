from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator
from contextlib import suppress

BUCKET = "default"
with suppress(Exception):
    BUCKET = Variable.get("missing")
with DAG("flow", schedule=None):
    BashOperator(task_id="b", bash_command=f"echo {BUCKET} x")
