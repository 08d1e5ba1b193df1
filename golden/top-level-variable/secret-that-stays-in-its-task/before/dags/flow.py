from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

PASSWORD = Variable.get("db_password")


@task
def strength():
    return len(PASSWORD)


with DAG("flow", schedule=None):
    strength()
