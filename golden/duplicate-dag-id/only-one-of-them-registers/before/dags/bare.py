from airflow import DAG
from airflow.operators.bash import BashOperator

YEAR = "2025"
dag = DAG("bare", schedule=None)
