from airflow import DAG
from airflow.models import Variable
from airflow.operators.python import PythonOperator

PREFIX = "exports"
PATH = f"s3://{Variable.get('bucket')}/{PREFIX}"


def load():
    global PREFIX
    return PATH, PREFIX


with DAG("flow", schedule=None):
    PythonOperator(task_id="load", python_callable=load)
