import subprocess
from functools import cache

from airflow import DAG
from airflow.decorators import task

word = "outer"


@cache
def get_said():
    return subprocess.check_output(["echo", word], text=True)


@task
def total(word="inner"):
    return get_said() + word


with DAG("flow", schedule=None):
    total()
