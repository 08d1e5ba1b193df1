from airflow import DAG
from airflow.decorators import task
import os

exec(open(os.path.join(os.path.dirname(__file__), "conf.py")).read())


@task
def go():
    return BUCKET


with DAG("flow", schedule=None):
    go()
