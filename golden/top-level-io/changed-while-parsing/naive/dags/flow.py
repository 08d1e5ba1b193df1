import sqlite3

from airflow import DAG
from airflow.decorators import task

store = sqlite3.connect(":memory:", check_same_thread=False)
store.execute("create table seats as select 1")


@task
def total():
    store = sqlite3.connect(":memory:")
    return store.execute("select count(*) from seats").fetchone()[0]


with DAG("flow", schedule=None):
    total()
