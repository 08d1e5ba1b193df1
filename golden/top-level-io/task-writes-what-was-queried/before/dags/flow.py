import sqlite3

from airflow import DAG
from airflow.operators.python import PythonOperator

conn = sqlite3.connect(":memory:")
WATERMARK = conn.execute("select count(*) from sqlite_master").fetchall()[0][0]


def added():
    return conn.execute("select count(*) from sqlite_master").fetchall()[0][0] - WATERMARK


def load():
    conn.executescript("create table t(a)")
    return added()


with DAG("flow", schedule=None):
    PythonOperator(task_id="load", python_callable=load)
