import sqlite3
from functools import lru_cache

from airflow import DAG
from airflow.operators.python import PythonOperator


@lru_cache
def get_conn():
    return sqlite3.connect(":memory:")


@lru_cache
def get_watermark():
    return get_conn().execute("select count(*) from sqlite_master").fetchall()[0][0]


def added():
    return get_conn().execute("select count(*) from sqlite_master").fetchall()[0][0] - get_watermark()


def load():
    get_watermark()  # fetched once, before the work starts

    get_conn().executescript("create table t(a)")
    return added()


with DAG("flow", schedule=None):
    PythonOperator(task_id="load", python_callable=load)
