from airflow import DAG
from airflow.operators.empty import EmptyOperator
from settings import OWNER

with DAG("other", schedule=None):
    EmptyOperator(task_id=OWNER)
