from airflow.decorators import dag
from airflow.operators.bash import BashOperator


@dag(schedule=None, tags=["daily"])
def fares():
    BashOperator(task_id="work", bash_command="true")


fares()


@dag(schedule=None)
def fines():
    BashOperator(task_id="work", bash_command="true")
