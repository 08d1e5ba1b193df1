import subprocess

from airflow import DAG
from airflow.decorators import task

word = "outer"
said = subprocess.check_output(["echo", word], text=True)


@task
def total(word="inner"):
    said = subprocess.check_output(["echo", word], text=True)
    return said + word


with DAG("flow", schedule=None):
    total()
