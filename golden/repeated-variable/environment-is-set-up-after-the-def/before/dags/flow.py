import os

from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator


def make(t):
    return BashOperator(task_id=t, bash_command="true", pool=Variable.get("pool"))


os.environ.setdefault("AIRFLOW_VAR_POOL", "default_pool")
with DAG("flow", schedule=None):
    make("a")
    make("b")
