from airflow import DAG
from airflow.decorators import task

import settings

settings.SUFFIX = "-late"


@task
def show():
    return settings.get_name()


with DAG("flow", schedule=None):
    show()
