from airflow import DAG
from airflow.decorators import task
import shutil
import tempfile
from pathlib import Path

with tempfile.TemporaryDirectory() as tmp:
    shutil.copy(Path(__file__).with_name("prices.csv"), tmp)


@task
def t():
    import pandas as pd

    prices = pd.read_csv(f"{tmp}/prices.csv")

    return len(prices)


with DAG("flow", schedule=None):
    t()
