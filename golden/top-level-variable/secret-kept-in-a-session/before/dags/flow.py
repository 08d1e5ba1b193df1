import requests
from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

KEY = Variable.get("tiles_api_key")


@task
def address():
    session = requests.Session()
    session.params = {"key": KEY}
    return session.prepare_request(requests.Request("GET", "https://tiles.invalid/")).url


@task
def call(url):
    print("calling", url)


with DAG("flow", schedule=None):
    call(address())
