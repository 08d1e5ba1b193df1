from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

SEATS = "{{ var.json.seats }}"


@task
def capacity(seats):
    return seats["rows"] * 2


with DAG("flow", schedule=None):
    capacity(SEATS)
