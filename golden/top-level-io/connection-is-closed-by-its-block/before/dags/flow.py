from airflow import DAG
from airflow.decorators import task
import sqlite3
from contextlib import closing
import pandas as pd

with closing(sqlite3.connect(":memory:")) as conn:
    tables = pd.read_sql("select 'a' as name", conn)
    rates = pd.read_sql("select 2 as r", conn)


@task
def t():
    return len(rates)


with DAG("flow", schedule=None):
    [t.override(task_id=name)() for name in tables.name]
