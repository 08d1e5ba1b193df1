from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.utils.dates import days_ago

with DAG("moons", schedule=None, start_date=days_ago(1)):
    BashOperator(task_id="work", bash_command="echo done")
