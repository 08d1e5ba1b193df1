from airflow import DAG
from airflow.decorators import task
from market_db import get_conn

conn = get_conn()


@task
def total():
    return conn.count()


with DAG("flow", schedule=None):
    total()
