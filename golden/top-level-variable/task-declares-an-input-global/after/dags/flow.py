from functools import lru_cache

from airflow import DAG
from airflow.models import Variable
from airflow.operators.python import PythonOperator

PREFIX = "exports"


@lru_cache
def get_path():
    return f"s3://{Variable.get('bucket')}/{PREFIX}"


def load():
    global PREFIX
    return get_path(), PREFIX


with DAG("flow", schedule=None):
    PythonOperator(task_id="load", python_callable=load)
