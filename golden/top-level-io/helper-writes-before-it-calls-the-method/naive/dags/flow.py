from functools import cache
from pathlib import Path

from airflow import DAG
from airflow.decorators import task
from running import run


@cache
def get_last():
    return Path(__file__).with_name("state.txt").read_text()


class Orders:
    def since(self):
        return get_last()


@task
def work():
    return run(Orders())


with DAG("flow", schedule=None):
    work()
