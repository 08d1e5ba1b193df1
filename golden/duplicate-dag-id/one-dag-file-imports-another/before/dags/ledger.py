from airflow import DAG
from airflow.operators.bash import BashOperator

YEAR = "2025"

with DAG("ledger", schedule=None):
    BashOperator(task_id="work", bash_command="echo done")
