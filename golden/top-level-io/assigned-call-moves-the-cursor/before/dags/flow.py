from airflow import DAG
from airflow.decorators import task
import sqlite3

conn = sqlite3.connect(":memory:")
cur = conn.cursor()
result = cur.execute("select 1 as a")
COLUMNS = [c[0] for c in cur.description]


@task
def header():
    return COLUMNS


@task
def rows():
    return result.fetchall()


with DAG("flow", schedule=None):
    header()
    rows()
