import zones
from airflow import DAG
from airflow.operators.python import PythonOperator
from fares import total


def add_south(settings):
    settings.NAMES.append("south")


add_south(zones)

with DAG("flow", schedule=None):
    PythonOperator(task_id="total", python_callable=total)
