from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

@task
def greet(name):
    return name or "nobody"


with DAG("flow", schedule=None):
    greet("{{ var.value.get('name', None) }}")
