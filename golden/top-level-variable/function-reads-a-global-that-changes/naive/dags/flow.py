from airflow import DAG
from airflow.models import Variable
from airflow.operators.python import PythonOperator

STAGE = "dev"


def table():
    return Variable.get("schema") + "." + STAGE


STAGE = "prod"


def f():
    DEV = table()
    PROD = table()

    return DEV, PROD


with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f)
