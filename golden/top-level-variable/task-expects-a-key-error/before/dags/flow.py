from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

try:
    ZONE = Variable.get("zone")
except KeyError:
    ZONE = "a"


@task
def show():
    return ZONE


with DAG("flow", schedule=None):
    show()
