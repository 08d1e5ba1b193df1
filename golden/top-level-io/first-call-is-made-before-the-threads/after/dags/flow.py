import sqlite3
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from airflow import DAG
from airflow.decorators import task


@cache
def get_store():
    return sqlite3.connect(":memory:", check_same_thread=False)


def identity(_):
    return id(get_store())


@task
def total():
    get_store()  # fetched once, before the work starts

    with ThreadPoolExecutor(4) as pool:
        return len(set(pool.map(identity, range(8))))


with DAG("flow", schedule=None):
    total()
