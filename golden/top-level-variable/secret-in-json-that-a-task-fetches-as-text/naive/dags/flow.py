from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable


@task
def check():
    warehouse = Variable.get("warehouse", deserialize_json=True)
    assert warehouse["host"]


@task
def show():
    print("settings:", Variable.get("warehouse"))


with DAG("flow", schedule=None):
    check() >> show()
