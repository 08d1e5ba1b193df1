from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

ZONE = Variable.get("zone")
if not ZONE:
    ZONE = "a"


@task
def show():
    return ZONE


with DAG("flow", schedule=None):
    show()
