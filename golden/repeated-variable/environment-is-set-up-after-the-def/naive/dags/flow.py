import os

from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator


POOL = Variable.get("pool")


def make(t):
    return BashOperator(task_id=t, bash_command="true", pool=POOL)


os.environ.setdefault("AIRFLOW_VAR_POOL", "default_pool")
with DAG("flow", schedule=None):
    make("a")
    make("b")
