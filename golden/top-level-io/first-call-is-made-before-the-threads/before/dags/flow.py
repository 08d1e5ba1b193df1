import sqlite3
from concurrent.futures import ThreadPoolExecutor

from airflow import DAG
from airflow.decorators import task

store = sqlite3.connect(":memory:", check_same_thread=False)


def identity(_):
    return id(store)


@task
def total():
    with ThreadPoolExecutor(4) as pool:
        return len(set(pool.map(identity, range(8))))


with DAG("flow", schedule=None):
    total()
