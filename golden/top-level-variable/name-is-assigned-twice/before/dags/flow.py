from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

ZONE = Variable.get("zone")


@task
def show():
    return ZONE


ZONE = "a"


with DAG("flow", schedule=None):
    show()
