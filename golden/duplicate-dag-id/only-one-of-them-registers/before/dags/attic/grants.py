from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("grants", schedule=None):
    BashOperator(task_id="work", bash_command="echo done")
