from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from client import Client

PROD = Client(Variable.get("bucket"))
Client.timeout = 5


@task
def a():
    return PROD.timeout


with DAG("flow", schedule=None):
    a()
