import os

from airflow import DAG
from airflow.decorators import task
from sqlalchemy import create_engine, text

store = create_engine("sqlite:///stage.db").connect()


@task
def is_ready():
    return os.path.exists("stage.db")


@task
def load():
    rows = store.execute(text("select 1")).fetchall()
    os.remove("stage.db")
    return len(rows)


with DAG("flow", schedule=None):
    is_ready() >> load()
