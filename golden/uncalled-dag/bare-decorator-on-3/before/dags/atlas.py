from airflow.decorators import dag
from airflow.operators.bash import BashOperator


@dag
def atlas():
    BashOperator(task_id="work", bash_command="echo done")
