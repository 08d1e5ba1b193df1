from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("flow", schedule=None):
    BashOperator(task_id="cli", bash_command="echo {{ var.value.region }} $TEAM")
