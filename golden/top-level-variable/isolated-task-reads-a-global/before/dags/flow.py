import sys

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

COLOUR = Variable.get("colour")


@task.external_python(python=sys.executable, expect_airflow=False)
def draw():
    return COLOUR


with DAG("flow", schedule=None):
    draw()
