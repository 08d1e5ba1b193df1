import functools

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from helpers import *


@functools.cache
def get_bucket():
    return Variable.get("bucket")


def path():
    return remember("path", f"s3://{get_bucket()}")


@task
def load():
    return path()


with DAG("flow", schedule=None):
    load()
