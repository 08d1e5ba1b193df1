from airflow.decorators import dag
from airflow.operators.bash import BashOperator


@dag(schedule=None)
def etl():
    BashOperator(task_id="b", bash_command="true")


"""
etl()
"""

etl()
