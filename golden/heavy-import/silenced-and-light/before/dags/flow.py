import csv

import pandas as pd  # dagfix: ignore[heavy-import]
import yaml
from airflow import DAG
from airflow.decorators import task


@task
def total():
    return int(pd.Series(yaml.safe_load("[1]")).sum()) + csv.QUOTE_ALL


with DAG("flow", schedule=None):
    total()
