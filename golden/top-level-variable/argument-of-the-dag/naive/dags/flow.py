from airflow import DAG
from airflow.models import Variable
from airflow.operators.empty import EmptyOperator

with DAG("flow", schedule=None, description="{{ var.value.about }}"):
    EmptyOperator(task_id="idle")
