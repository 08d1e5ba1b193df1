import json
from pathlib import Path

from airflow import DAG
from airflow.decorators import task


@task
def total():
    with open(Path(__file__).with_name("rates.json")) as file:
        rates = json.load(file)

    return sum(rates)


with DAG("flow", schedule=None):
    total()
