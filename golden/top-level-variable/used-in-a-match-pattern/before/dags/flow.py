from airflow import DAG
from airflow.operators.python import PythonOperator
import settings


def f():
    match "a":
        case settings.MODE:
            return 1


with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f)
