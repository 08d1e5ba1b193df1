from airflow import DAG
from airflow.decorators import task

ENV = "{{ var.value.env }}"


@task(templates_exts=[".sql"])
def run(sql):
    return sql


with DAG("flow", schedule=None):
    run(f"sql/{ENV}/orders.sql")
