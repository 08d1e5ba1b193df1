from airflow import DAG
from airflow.operators.bash import BashOperator

default_args = {"email": ["data@example.org"]}

with DAG("flow", schedule=None, default_args=default_args):
    BashOperator(task_id="notify", bash_command="notify.sh")
