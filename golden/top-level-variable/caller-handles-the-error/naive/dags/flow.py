from airflow import DAG
from airflow.operators.bash import BashOperator


def cmd():
    return "echo {{ var.value.missing }} x"


try:
    CMD = cmd()
except Exception:
    CMD = "echo fallback"
with DAG("flow", schedule=None):
    BashOperator(task_id="b", bash_command=CMD)
