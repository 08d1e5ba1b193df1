import logging

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

password = Variable.get("db_password")


@task
def settings():
    log = logging.getLogger("settings")
    lines = []
    log.addFilter(lambda record: lines.append(record.getMessage()))
    log.warning("password = %s", password)
    return lines


@task
def show(lines):
    print(lines)


with DAG("flow", schedule=None):
    show(settings())
