import subprocess

from airflow import DAG
from airflow.decorators import task


@task
def total():
    SYSTEM = subprocess.check_output(["uname"], text=True).strip()

    return SYSTEM


with DAG("flow", schedule=None):
    total()
