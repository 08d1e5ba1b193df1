from pathlib import Path

import pandas as pd
from airflow import DAG
from airflow.decorators import task

table = pd.read_csv(Path(__file__).with_name("fares.csv"))  # small
by_zone = table.set_index("zone")["fare"]


@task
def total():
    return int(by_zone.sum())


@task
def rows():
    return len(table)


with DAG("flow", schedule=None):
    total() >> rows()
