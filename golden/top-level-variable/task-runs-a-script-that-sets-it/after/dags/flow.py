import runpy
from functools import lru_cache
from pathlib import Path

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable


@lru_cache
def get_since():
    return Variable.get("cursor", "0")


def summary():
    return f"loaded everything after {get_since()}"


@task
def refresh():
    get_since()  # fetched once, before the work starts

    runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "load.py"), run_name="__main__")
    return summary()


with DAG("flow", schedule=None):
    refresh()
