from contextlib import contextmanager

from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator


@contextmanager
def optional():
    try:
        yield
    except Exception:
        print("not configured")


with DAG("flow", schedule=None):
    BashOperator(task_id="load", bash_command="echo load")
    with optional():
        BashOperator(task_id="mirror", bash_command=f"echo {Variable.get('bucket')}")
