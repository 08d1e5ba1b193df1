from functools import wraps

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

ENV = Variable.get("env")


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
