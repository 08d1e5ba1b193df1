from airflow import DAG
from airflow.decorators import task
from airflow.operators.bash import BashOperator

from config import number, setting

SIZE = number("size", 10)


@task
def batch():
    return SIZE + 1


with DAG("flow", schedule=None):
    batch()
    BashOperator(task_id="show", bash_command=f"echo {setting('zone')} {setting('tier', 'low')} {SIZE} .")
