import sqlite3

from airflow import DAG
from airflow.decorators import task


@task
def total():
    connection = sqlite3.connect(":memory:")
    cursor = connection.cursor()
    cursor.execute("select 1 union select 2")  # the open stops
    STOPS = cursor.fetchall()
    connection.close()

    return len(STOPS)


with DAG("flow", schedule=None):
    total()
