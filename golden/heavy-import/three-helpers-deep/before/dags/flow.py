from airflow import DAG
from airflow.decorators import task
from shop import report


@task
def total():
    return report()


with DAG("flow", schedule=None):
    total()
