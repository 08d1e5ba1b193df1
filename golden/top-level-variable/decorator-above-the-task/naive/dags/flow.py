from functools import wraps

from airflow import DAG
from airflow.decorators import task

ENV = "{{ var.value.env }}"


def named_by_argument(decorated):
    def call(name):
        return decorated.override(task_id=f"load_{name}")(name)

    return call


@named_by_argument
@task
def load(name):
    return name


with DAG("flow", schedule=None):
    load(ENV)
