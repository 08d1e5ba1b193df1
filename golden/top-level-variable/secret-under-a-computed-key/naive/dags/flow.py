from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable


@task
def options():
    warehouse = Variable.get("warehouse", deserialize_json=True)
    return ";".join(name + "=" + value for name, value in warehouse.items())


@task
def show(text):
    print(text)


with DAG("flow", schedule=None):
    show(options())
