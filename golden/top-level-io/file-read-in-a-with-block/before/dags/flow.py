import json
from pathlib import Path

from airflow import DAG
from airflow.decorators import task

with open(Path(__file__).with_name("rates.json")) as file:
    rates = json.load(file)


@task
def total():
    return sum(rates)


with DAG("flow", schedule=None):
    total()
