from airflow import DAG
from airflow.operators.bash import BashOperator


def build_tolls():
    with DAG("tolls", schedule=None):
        BashOperator(task_id="work", bash_command="echo done")


build_tolls()
