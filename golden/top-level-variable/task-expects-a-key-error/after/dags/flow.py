from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable


@task
def show():
    try:
        ZONE = Variable.get("zone")
    except KeyError:
        ZONE = "a"

    return ZONE


with DAG("flow", schedule=None):
    show()
