from airflow import DAG
from airflow.operators.bash import BashOperator

from settings import LANE, OWNER

with DAG("other", schedule=None):
    BashOperator(task_id="show", bash_command=f"echo {LANE} {OWNER}")
