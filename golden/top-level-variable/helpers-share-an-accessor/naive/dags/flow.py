from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable



def add(name):
    Variable.get("prices", deserialize_json=True)[name] = 1


@task
def total():
    add("tram")
    return sum(Variable.get("prices", deserialize_json=True).values())


with DAG("flow", schedule=None):
    total()
