from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("bands", schedule=None):
    BashOperator(task_id="work", bash_command="echo done")

with DAG("duos", schedule=None, description="Books duos"):
    BashOperator(task_id="work", bash_command="echo done")
