from airflow import DAG
from airflow.decorators import task

from settings import get_count


@task
def show():
    return get_count() + get_count()


with DAG("flow", schedule=None):
    show()
