from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

warehouse = Variable.get("warehouse", deserialize_json=True)


@task
def check():
    assert warehouse["host"]


@task
def show():
    print("settings:", Variable.get("warehouse"))


with DAG("flow", schedule=None):
    check() >> show()
