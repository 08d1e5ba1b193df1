from functools import lru_cache

from airflow import DAG, settings
from airflow.decorators import task
from airflow.models import Variable


@lru_cache
def get_slots():
    return int(Variable.get("slots", "7"))


def database():
    return settings.Session()


def slots():
    return get_slots()


@task
def resize():
    get_slots()  # fetched once, before the work starts

    link = database()
    row = Variable(key="copy", val="0")
    link.add(row)
    link.flush()
    size = slots()
    is_attached = row in link
    link.rollback()
    return size, is_attached


with DAG("flow", schedule=None):
    resize()
