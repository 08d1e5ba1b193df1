import subprocess

from airflow import DAG
from airflow.decorators import task

word = "early"
said = subprocess.check_output(["echo", word], text=True)


@task
def total():
    return said


word = "late"


with DAG("flow", schedule=None):
    total()
