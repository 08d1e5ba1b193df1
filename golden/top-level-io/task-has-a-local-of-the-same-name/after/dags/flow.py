import subprocess
from functools import lru_cache

from airflow import DAG
from airflow.decorators import task

word = "outer"


@lru_cache
def get_said():
    return subprocess.check_output(["echo", word], text=True)


@task
def total(word="inner"):
    return get_said() + word


with DAG("flow", schedule=None):
    total()
