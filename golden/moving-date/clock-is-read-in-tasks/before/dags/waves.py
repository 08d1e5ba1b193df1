from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.operators.python import PythonOperator


def stamp():
    return datetime.now().year > 2000


@task
def height():
    return stamp()


with DAG("waves", schedule=None):
    height() >> PythonOperator(task_id="log", python_callable=lambda: datetime.now().year > 2000)
