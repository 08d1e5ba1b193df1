from functools import lru_cache
from pathlib import Path

from airflow import DAG
from airflow.decorators import task
from running import run


@lru_cache
def get_last():
    return Path(__file__).with_name("state.txt").read_text()


class Orders:
    def since(self):
        return get_last()


@task
def work():
    get_last()  # fetched once, before the work starts

    return run(Orders())


with DAG("flow", schedule=None):
    work()
