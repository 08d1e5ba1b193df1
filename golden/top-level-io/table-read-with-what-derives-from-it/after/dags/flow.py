from pathlib import Path

from airflow import DAG
from airflow.decorators import task


@task
def total():
    import pandas as pd

    table = pd.read_csv(Path(__file__).with_name("fares.csv"))  # small
    by_zone = table.set_index("zone")["fare"]

    return int(by_zone.sum())


@task
def rows():
    import pandas as pd

    table = pd.read_csv(Path(__file__).with_name("fares.csv"))  # small

    return len(table)


with DAG("flow", schedule=None):
    total() >> rows()
