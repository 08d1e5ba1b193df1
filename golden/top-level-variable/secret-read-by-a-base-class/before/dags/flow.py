from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from clients import Client

KEY = Variable.get("tiles_api_key")


class Tiles(Client):
    def __init__(self):
        self.key = KEY


@task
def describe():
    return Tiles().link()


@task
def show(value):
    print("got", value)


with DAG("flow", schedule=None):
    show(describe())
