from airflow import DAG
from airflow.operators.bash import BashOperator
from common import TODAY

with DAG("buoys", schedule=None):
    BashOperator(task_id="work", bash_command=f"echo {TODAY}")
