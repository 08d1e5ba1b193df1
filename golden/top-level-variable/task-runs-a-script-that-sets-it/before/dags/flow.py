import runpy
from pathlib import Path

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

SINCE = Variable.get("cursor", "0")


def summary():
    return f"loaded everything after {SINCE}"


@task
def refresh():
    runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "load.py"), run_name="__main__")
    return summary()


with DAG("flow", schedule=None):
    refresh()
