import csv
from itertools import islice
from pathlib import Path

from airflow import DAG
from airflow.decorators import task

reader = csv.reader(Path(__file__).with_name("t.csv").read_text().splitlines())
HEADER = list(islice(reader, 1))
ROWS = list(reader)


@task
def load():
    return ROWS


@task
def columns():
    return HEADER


with DAG("flow", schedule=None):
    load()
    columns()
