from airflow import DAG
from airflow.decorators import task


@task
def total():
    import requests

    docks = requests.get("https://harbour.invalid/docks", timeout=5).json()

    return len(docks)


with DAG("flow", schedule=None):
    total()
