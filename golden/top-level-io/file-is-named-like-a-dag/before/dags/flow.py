from pathlib import Path

import pandas as pd
from airflow import DAG
from airflow.decorators import task

with open(Path(__file__).with_name("tables.csv")) as dag_config:
    dag_config.seek(0)
    TABLES = pd.read_csv(dag_config)


@task
def load():
    return len(TABLES)


with DAG("flow", schedule=None):
    load()
