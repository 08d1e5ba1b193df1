from airflow import DAG
from airflow.operators.empty import EmptyOperator

from settings import *

COUNT += 1

with DAG("flow", schedule=None):
    EmptyOperator(task_id="idle")
