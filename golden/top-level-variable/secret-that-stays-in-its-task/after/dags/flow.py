from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable


@task
def strength():
    PASSWORD = Variable.get("db_password")

    return len(PASSWORD)


with DAG("flow", schedule=None):
    strength()
