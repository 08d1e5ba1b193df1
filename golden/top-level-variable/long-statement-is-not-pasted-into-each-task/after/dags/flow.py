from functools import lru_cache

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable


@lru_cache
def get_target():
    return {
        "bucket": Variable.get("bucket"),
        "region": "north",
    }


@task
def place():
    target = get_target()

    return [target["bucket"], target["region"], len(target)]


@task
def bucket():
    return get_target()["bucket"]


with DAG("flow", schedule=None):
    place() >> bucket()
