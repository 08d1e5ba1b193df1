from airflow import DAG
from airflow.models import Variable
from airflow.operators.empty import EmptyOperator

REGIONS = Variable.get("regions").split(",")

with DAG("flow", schedule=None):
    for number, _ in enumerate(REGIONS):
        EmptyOperator(task_id=f"load_{number}")
