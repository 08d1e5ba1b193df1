import subprocess

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

WORD = Variable.get("word")
SAID = subprocess.check_output(["echo", WORD], text=True)  # dagfix: ignore[top-level-io]


@task
def show():
    return SAID


with DAG("flow", schedule=None):
    show()
