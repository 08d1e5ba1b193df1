from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

BASE = {"tags": ["etl"]}


def settings_for(zone):
    settings = {key: value for key, value in BASE.items()}
    settings["tags"].append(zone)
    return settings


@task
def load():
    settings = settings_for(Variable.get("zone"))
    return len(settings)


@task
def report():
    return BASE["tags"]


with DAG("flow", schedule=None):
    report() >> load()
