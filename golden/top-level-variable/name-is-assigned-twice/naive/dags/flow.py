from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable



@task
def show():
    ZONE = Variable.get("zone")
    return ZONE


ZONE = "a"


with DAG("flow", schedule=None):
    show()
