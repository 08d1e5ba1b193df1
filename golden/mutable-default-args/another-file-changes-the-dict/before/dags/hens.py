from airflow import DAG
from airflow.operators.bash import BashOperator
from farm import DEFAULT_ARGS

DEFAULT_ARGS.update(retries=5)

with DAG("hens", schedule=None, default_args=DEFAULT_ARGS):
    BashOperator(task_id="work", bash_command="echo done")
