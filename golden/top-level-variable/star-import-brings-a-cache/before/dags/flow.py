from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from helpers import *

BUCKET = Variable.get("bucket")


def path():
    return remember("path", f"s3://{BUCKET}")


@task
def load():
    return path()


with DAG("flow", schedule=None):
    load()
