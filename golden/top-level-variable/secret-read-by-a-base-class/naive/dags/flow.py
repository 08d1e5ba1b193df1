from functools import cache

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from clients import Client


@cache
def get_key():
    return Variable.get("tiles_api_key")


class Tiles(Client):
    def __init__(self):
        self.key = get_key()


@task
def describe():
    return Tiles().link()


@task
def show(value):
    print("got", value)


with DAG("flow", schedule=None):
    show(describe())
