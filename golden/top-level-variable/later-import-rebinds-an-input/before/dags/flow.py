from datetime import datetime
from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

START = datetime.strptime(Variable.get("start"), "%Y")

import datetime


@task
def go():
    return str(START)


with DAG("flow", schedule=None):
    go()
