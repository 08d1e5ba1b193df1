from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from client import Client

Client.timeout = 5


@task
def a():
    PROD = Client(Variable.get("bucket"))

    return PROD.timeout


with DAG("flow", schedule=None):
    a()
