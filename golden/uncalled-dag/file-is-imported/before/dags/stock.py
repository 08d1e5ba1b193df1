from airflow.decorators import dag
from airflow.operators.bash import BashOperator

ROOM = "annex"


@dag(schedule=None)
def stock():
    BashOperator(task_id="work", bash_command="echo done")
