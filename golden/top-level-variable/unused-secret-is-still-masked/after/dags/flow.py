from airflow import DAG
from airflow.models import Variable
from airflow.operators.empty import EmptyOperator

TOKEN = Variable.get("api_token")

with DAG("flow", schedule=None):
    EmptyOperator(task_id="idle")
