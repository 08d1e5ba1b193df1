import common
from airflow import DAG
from airflow.decorators import task


def bucket_of(package):
    return package.settings.BUCKET


@task
def a():
    return bucket_of(common)


with DAG("flow", schedule=None):
    a()
