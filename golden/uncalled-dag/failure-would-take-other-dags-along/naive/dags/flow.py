from airflow.decorators import dag
from airflow.operators.bash import BashOperator


@dag(schedule=None)
def good():
    BashOperator(task_id="b", bash_command="true")


good()


@dag(schedule=None)
def old():
    BashOperator(task_id="b", bash_command="true")
    BashOperator(task_id="b", bash_command="y")


old()
