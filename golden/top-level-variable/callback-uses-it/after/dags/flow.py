from functools import lru_cache

from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator


@lru_cache
def get_channel():
    return Variable.get("channel", "general")


def notify(context):
    print(get_channel())


with DAG("flow", schedule=None):
    BashOperator(task_id="show", bash_command="echo", on_success_callback=notify)
