from airflow import DAG
from airflow.decorators import task
from common import cache, get_bucket


@task
def load():
    return cache.remember("bucket", get_bucket())


with DAG("flow", schedule=None):
    load()
