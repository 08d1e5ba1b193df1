from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

HOST, PORT = Variable.get("address").split(":")


def url():
    return f"{HOST}/{PORT}"


@task
def show():
    return url()


with DAG("flow", schedule=None):
    show()
