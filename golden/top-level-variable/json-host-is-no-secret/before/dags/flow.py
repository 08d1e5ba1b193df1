from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

SERVER = Variable.get("server", deserialize_json=True)
STORE = Variable.get("store", deserialize_json=True)


@task
def address():
    host = SERVER["host"]
    return f"https://{host}"


@task
def login():
    account = STORE["account"]
    return account["password"]


with DAG("flow", schedule=None):
    address()
    login()
