from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable


def info(table):
    name = Variable.get("bucket").lower()
    return f"{name}/{table}"


TARGET = info("orders")


@task
def load():
    return TARGET


with DAG("flow", schedule=None):
    load()
