from airflow import DAG
from airflow.operators.bash import BashOperator

from settings import OWNER

with DAG("other", schedule=None):
    BashOperator(task_id="show", bash_command=f"echo {{{{ var.value.lane }}}} {OWNER}")
