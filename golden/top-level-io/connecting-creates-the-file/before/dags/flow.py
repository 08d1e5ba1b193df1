import os
import sqlite3

from airflow import DAG
from airflow.decorators import task

store = sqlite3.connect("stage.db")


@task
def is_ready():
    return os.path.exists("stage.db")


@task
def load():
    rows = store.execute("select 1").fetchall()
    os.remove("stage.db")
    return len(rows)


with DAG("flow", schedule=None):
    is_ready() >> load()
