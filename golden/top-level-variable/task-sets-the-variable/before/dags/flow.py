from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

LAST = Variable.get("cursor", "0")


def previous():
    return LAST


@task
def advance():
    Variable.set("cursor", "1")
    return previous()


with DAG("flow", schedule=None):
    advance()
