from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

PASSWORD = Variable.get("db_password")


@task
def address():
    return f"db://app:{PASSWORD}@host"


@task
def use(url):
    print(url)


with DAG("flow", schedule=None):
    use(address())
