from airflow import DAG
from airflow.operators.bash import BashOperator

__all__ = ["DAG", "BashOperator"]
