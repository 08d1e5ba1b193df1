from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

PRICES = Variable.get("prices", deserialize_json=True)


def add(name):
    PRICES[name] = 1


@task
def total():
    add("tram")
    return sum(PRICES.values())


with DAG("flow", schedule=None):
    total()
