from airflow import DAG
from airflow.operators.bash import BashOperator

OPTIONS = {"tags": ["venues"]}

with DAG("halls", schedule=None):
    BashOperator(task_id="work", bash_command="echo done")

with DAG("stages", schedule=None, **OPTIONS):
    BashOperator(task_id="work", bash_command="echo done")
