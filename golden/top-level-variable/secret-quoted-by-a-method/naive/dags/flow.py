from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable


@task
def describe():
    key = Variable.get("tiles_api_key")

    try:
        ["retired"].index(key)
    except ValueError as error:
        return str(error)


@task
def show(value):
    print("got", value)


with DAG("flow", schedule=None):
    show(describe())
