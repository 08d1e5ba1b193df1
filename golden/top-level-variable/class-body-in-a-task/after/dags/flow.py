from functools import lru_cache

from airflow import DAG
from airflow.models import Variable
from airflow.operators.python import PythonOperator


@lru_cache
def get_bucket():
    return Variable.get("bucket")


def f():
    class Settings:
        bucket = get_bucket()

    return Settings.bucket


with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f)
