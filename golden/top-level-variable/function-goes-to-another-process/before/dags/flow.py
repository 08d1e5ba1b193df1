from concurrent.futures import ProcessPoolExecutor

from airflow import DAG
from airflow.models import Variable
from airflow.operators.python import PythonOperator

ZONE = Variable.get("zone")


def label(number):
    return f"{ZONE}{number}"


def everything():
    with ProcessPoolExecutor(1) as pool:
        return list(pool.map(label, [1, 2]))


with DAG("flow", schedule=None):
    PythonOperator(task_id="show", python_callable=everything)
