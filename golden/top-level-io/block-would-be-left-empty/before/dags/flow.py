import sqlite3

from airflow import DAG
from airflow.decorators import task


@task
def count():
    return rows


with DAG("flow", schedule=None) as flow:
    store = sqlite3.connect(":memory:")
    rows = len(store.execute("select 1").fetchall())

count.override(dag=flow)()
