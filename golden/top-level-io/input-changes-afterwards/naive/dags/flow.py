import subprocess

from airflow import DAG
from airflow.decorators import task

word = "early"


@task
def total():
    return subprocess.check_output(["echo", word], text=True)


word = "late"


with DAG("flow", schedule=None):
    total()
