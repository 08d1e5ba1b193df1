from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

KEY = Variable.get("tiles_api_key")


@task
def describe():
    try:
        ["retired"].index(KEY)
    except ValueError as error:
        return str(error)


@task
def show(value):
    print("got", value)


with DAG("flow", schedule=None):
    show(describe())
