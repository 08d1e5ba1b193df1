from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from datetime import datetime

PATH = "{{ var.value.bucket }}/" + datetime.now().strftime("%H%M%S%f")


@task
def t(path):
    PATH = Variable.get("bucket") + "/" + datetime.now().strftime("%H%M%S%f")

    return path == PATH


with DAG("flow", schedule=None):
    t(PATH)
