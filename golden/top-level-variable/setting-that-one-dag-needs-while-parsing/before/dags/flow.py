from airflow import DAG
from airflow.operators.bash import BashOperator

from settings import LANE

with DAG("flow", schedule=None):
    BashOperator(task_id="show", bash_command="echo", queue=LANE)
