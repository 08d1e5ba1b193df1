import json
from pathlib import Path

from airflow import DAG
from airflow.decorators import task

options = json.loads(Path(__file__).with_suffix(".json").read_text())


@task
def show(count):
    return repr(count)


with DAG("flow", schedule=None, **options):
    show("{{ var.value.count }}")
