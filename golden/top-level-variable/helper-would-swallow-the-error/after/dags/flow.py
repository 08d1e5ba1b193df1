from functools import lru_cache

from airflow import DAG
from airflow.models import Variable
from airflow.operators.python import PythonOperator


@lru_cache
def get_url():
    return Variable.get("url")


def send():
    try:
        print(get_url())
    except Exception:
        pass


def f():
    get_url()  # fetched once, before the work starts

    send()


with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f)
