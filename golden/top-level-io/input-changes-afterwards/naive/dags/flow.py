import subprocess

from airflow import DAG
from airflow.decorators import task

word = "early"
said = subprocess.check_output(["echo", word], text=True)
word = "late"


@task
def total():
    said = subprocess.check_output(["echo", word], text=True)
    return said


with DAG("flow", schedule=None):
    total()
