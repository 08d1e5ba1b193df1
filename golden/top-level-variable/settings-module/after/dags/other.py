from airflow import DAG
from airflow.decorators import task

from settings import get_count, get_region


@task
def describe():
    return get_region() * get_count()


with DAG("other", schedule=None):
    describe()
