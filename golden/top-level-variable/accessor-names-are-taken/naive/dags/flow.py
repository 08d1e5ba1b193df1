from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

def get_zone():
    return Variable.get("zone")
fetch_zone = cached_zone = "?"


def get_zone():
    return get_zone() + "!"


@task
def show():
    return get_zone() + fetch_zone + cached_zone


with DAG("flow", schedule=None):
    show()
