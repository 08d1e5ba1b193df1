from airflow import DAG
from airflow.operators.bash import BashOperator
from sums import add

with DAG("other", schedule=None):
    BashOperator(task_id=f"count_{add([1])}", bash_command="true")
