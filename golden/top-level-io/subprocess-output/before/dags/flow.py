import subprocess

from airflow import DAG
from airflow.decorators import task

SYSTEM = subprocess.check_output(["uname"], text=True).strip()


@task
def total():
    return SYSTEM


with DAG("flow", schedule=None):
    total()
