from pathlib import Path

import pandas as pd
from airflow import DAG
from airflow.decorators import task


def orders():
    return pd.DataFrame({"day": pd.to_datetime(["2023-01-01", "2025-01-01"])})


@task
def count_recent():
    rule = Path(__file__).with_name("recent.txt").read_text().strip()
    return len(orders().query(rule))


with DAG("flow", schedule=None):
    count_recent()
