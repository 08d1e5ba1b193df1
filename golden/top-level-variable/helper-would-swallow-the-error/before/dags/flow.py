from airflow import DAG
from airflow.models import Variable
from airflow.operators.python import PythonOperator

URL = Variable.get("url")


def send():
    try:
        print(URL)
    except Exception:
        pass


def f():
    send()


with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f)
