from airflow import DAG
from airflow.decorators import task
from config import settings
from config.base import OWNER


@task
def go():
    return settings.BUCKET


with DAG("flow", schedule=None, default_args={"owner": OWNER}):
    go()
