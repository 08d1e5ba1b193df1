from airflow.decorators import dag
from airflow.operators.bash import BashOperator


@dag(schedule=None)
def orders(supplier):
    BashOperator(task_id="work", bash_command="echo done")


orders()
