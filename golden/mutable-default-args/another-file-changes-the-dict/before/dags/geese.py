from airflow import DAG
from airflow.operators.bash import BashOperator
from farm import DEFAULT_ARGS

with DAG("geese", schedule=None, default_args=DEFAULT_ARGS):
    BashOperator(task_id="work", bash_command="echo done")
