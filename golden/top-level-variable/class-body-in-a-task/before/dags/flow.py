from airflow import DAG
from airflow.models import Variable
from airflow.operators.python import PythonOperator

bucket = Variable.get("bucket")


def f():
    class Settings:
        bucket = bucket

    return Settings.bucket


with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f)
