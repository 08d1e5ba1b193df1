from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

SEATS = Variable.get("seats", deserialize_json=True)


@task
def capacity(seats):
    return seats["rows"] * 2


with DAG("flow", schedule=None):
    capacity(SEATS)
