from airflow import DAG
from airflow.decorators import task
from stores import open_store


@task
def total():
    store = open_store()

    return store.execute("select 2").fetchone()[0]


with DAG("flow", schedule=None):
    total()
