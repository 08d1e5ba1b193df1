from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.bash import BashOperator


@task
def check():
    token = Variable.get("api_token")
    assert token


@task
def show(text):
    print(text)


with DAG("flow", schedule=None):
    link = BashOperator(task_id="link", bash_command="echo key={{ var.value.api_token }}")
    check() >> show(link.output)
