from airflow import DAG
from airflow.models import Variable
from airflow.operators.empty import EmptyOperator

with DAG("flow", schedule=None, description=Variable.get("about")):
    EmptyOperator(task_id="idle")
