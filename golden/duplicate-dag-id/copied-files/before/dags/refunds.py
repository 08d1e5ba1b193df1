from airflow import DAG
from airflow.operators.bash import BashOperator

TEAM = "tax"

with DAG(f"{TEAM}_refunds", schedule=None):
    BashOperator(task_id="work", bash_command="echo done")
