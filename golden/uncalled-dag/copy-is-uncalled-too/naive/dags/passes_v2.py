from airflow.decorators import dag
from airflow.operators.bash import BashOperator


@dag(schedule=None)
def passes():
    BashOperator(task_id="work", bash_command="echo done")


passes()
