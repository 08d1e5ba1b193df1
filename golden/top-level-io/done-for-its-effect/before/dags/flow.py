import subprocess

from airflow import DAG
from airflow.decorators import task

made = subprocess.run(["true"])


@task
def total():
    return made.returncode


with DAG("flow", schedule=None):
    total()
