from airflow import DAG
from airflow.decorators import dag
from airflow.operators.empty import EmptyOperator

with DAG("flow", schedule=None):
    start = EmptyOperator(task_id="start")


@dag(schedule=None)
def other():
    start >> EmptyOperator(task_id="x")


other()
