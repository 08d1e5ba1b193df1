from airflow import DAG
from airflow.operators.bash import BashOperator
from common import DEFAULT_ARGS

with DAG("grit", schedule=None, default_args=DEFAULT_ARGS):
    BashOperator(task_id="work", bash_command="echo done")

with DAG("plough", schedule=None, default_args={**DEFAULT_ARGS, "retries": 3}):
    BashOperator(task_id="work", bash_command="echo done")
