from airflow import DAG
from airflow.decorators import task
from common import BUCKET, cache


@task
def load():
    return cache.remember("bucket", BUCKET)


with DAG("flow", schedule=None):
    load()
