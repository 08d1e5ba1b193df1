from __future__ import annotations
from airflow import DAG
from airflow.decorators import task
import typing
from runner import checked


@task
def t():
    import pandas as pd

    @checked
    def size(df: pd.DataFrame):
        return len(df)

    return size(pd.DataFrame())


with DAG("flow", schedule=None):
    t()
