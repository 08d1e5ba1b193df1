from airflow import DAG
from airflow.operators.bash import BashOperator

from settings import get_lane

with DAG("flow", schedule=None):
    BashOperator(task_id="show", bash_command="echo", queue=get_lane())
