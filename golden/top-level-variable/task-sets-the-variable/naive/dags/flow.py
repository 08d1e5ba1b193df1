from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable



def previous():
    return Variable.get("cursor", "0")


@task
def advance():
    Variable.set("cursor", "1")
    return previous()


with DAG("flow", schedule=None):
    advance()
