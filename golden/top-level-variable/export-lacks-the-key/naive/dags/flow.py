from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable



@task
def show():
    return Variable.get("zone")


with DAG("flow", schedule=None):
    show()
