import sqlite3
from functools import cache

from airflow import DAG
from airflow.decorators import task


@cache
def get_store():
    return sqlite3.connect(":memory:", check_same_thread=False)


def count():
    return get_store().execute("select count(*) from seats").fetchone()[0]


@task
def total():
    get_store().execute("create table seats as select 1")
    return count()


with DAG("flow", schedule=None):
    total()
