from airflow import DAG
from airflow.models import Variable
from airflow.operators.python import PythonOperator


def f():
    bucket = Variable.get("bucket")

    class Settings:
        bucket = bucket

    return Settings.bucket


with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f)
