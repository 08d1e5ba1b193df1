import sqlite3

from airflow import DAG
from airflow.decorators import task

store = sqlite3.connect(":memory:", check_same_thread=False)


def count():
    store = sqlite3.connect(":memory:")
    return store.execute("select count(*) from seats").fetchone()[0]


@task
def total():
    store.execute("create table seats as select 1")
    return count()


with DAG("flow", schedule=None):
    total()
