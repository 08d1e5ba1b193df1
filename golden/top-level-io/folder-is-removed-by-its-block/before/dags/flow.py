from airflow import DAG
from airflow.decorators import task
import shutil
import tempfile
from pathlib import Path
import pandas as pd

with tempfile.TemporaryDirectory() as tmp:
    shutil.copy(Path(__file__).with_name("prices.csv"), tmp)
    prices = pd.read_csv(f"{tmp}/prices.csv")


@task
def t():
    return len(prices)


with DAG("flow", schedule=None):
    t()
