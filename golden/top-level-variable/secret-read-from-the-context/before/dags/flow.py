from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.python import PythonOperator, get_current_context

TOKEN = Variable.get("api_token")


def link():
    return "https://example.com/?key=" + get_current_context()["templates_dict"]["token"]


@task
def show(text):
    print(text)


with DAG("flow", schedule=None):
    show(PythonOperator(task_id="link", python_callable=link, templates_dict={"token": TOKEN}).output)
