from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator


def cmd():
    return f"echo {Variable.get('missing')} x"


try:
    CMD = cmd()
except Exception:
    CMD = "echo fallback"
with DAG("flow", schedule=None):
    BashOperator(task_id="b", bash_command=CMD)
