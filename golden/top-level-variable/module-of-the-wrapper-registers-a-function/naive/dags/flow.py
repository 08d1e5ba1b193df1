from airflow import DAG
from airflow.decorators import task
from registry import HANDLERS


@task
def run(region):
    return [region, sorted(HANDLERS)]


with DAG("flow", schedule=None):
    run("{{ var.value.region }}")
