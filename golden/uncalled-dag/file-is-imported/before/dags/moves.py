from airflow import DAG
from airflow.operators.bash import BashOperator
from stock import ROOM

with DAG("moves", schedule=None, tags=[ROOM]):
    BashOperator(task_id="work", bash_command="echo done")
