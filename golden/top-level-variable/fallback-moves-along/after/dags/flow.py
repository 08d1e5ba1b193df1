from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable


@task
def show():
    ZONE = Variable.get("zone")
    if not ZONE:
        ZONE = "a"

    return ZONE


with DAG("flow", schedule=None):
    show()
