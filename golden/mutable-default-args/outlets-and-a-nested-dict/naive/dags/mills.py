from airflow import DAG, Dataset
from airflow.operators.bash import BashOperator

ARGS = {"outlets": (Dataset("file:///flour"),), "env": {"DAY": "{{ dag.dag_id }}"}}

with DAG("mills", schedule=None, default_args=ARGS):
    BashOperator(task_id="work", bash_command="echo done")
