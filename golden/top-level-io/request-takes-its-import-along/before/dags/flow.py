import requests
from airflow import DAG
from airflow.decorators import task

docks = requests.get("https://harbour.invalid/docks", timeout=5).json()


@task
def total():
    return len(docks)


with DAG("flow", schedule=None):
    total()
