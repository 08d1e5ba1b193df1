from airflow import DAG
from airflow.operators.bash import BashOperator


def make(name):
    with DAG(f"levy_{name}", schedule=None):
        BashOperator(task_id="work", bash_command="echo done")
