import os
from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

ALERTS = os.environ.get("ALERTS")

if ALERTS:
    CHANNEL = Variable.get("channel")


def alert(text):
    if ALERTS:
        print(CHANNEL, text)


@task
def load():
    try:
        alert("starting")
    except OSError:
        pass
    return "loaded"


with DAG("flow", schedule=None):
    load()
