import os

from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator


def command():
    try:
        return f"echo {Variable.get('bucket')}"
    except Exception:
        if os.getenv("STAGE", "dev") == "dev":
            return "echo dev-bucket"
        raise


with DAG("flow", schedule=None):
    BashOperator(task_id="copy", bash_command=command())
