import os

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

# The deployment would set this.
os.environ.setdefault("AIRFLOW_VAR_DB_PASSWORD", "hunter2x")

password = Variable.get("db_password")


@task
def check():
    assert password


@task
def show():
    print([value for name, value in os.environ.items() if "DB_PASSWORD" in name])


with DAG("flow", schedule=None):
    check() >> show()
