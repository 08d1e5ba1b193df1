from airflow import DAG
from airflow.decorators import task
from registry import HANDLERS
from sales import setting


@task
def run(region):
    return [region, sorted(HANDLERS)]


with DAG("flow", schedule=None):
    run(setting("region"))
