from datetime import datetime
from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

import datetime


@task
def go():
    START = datetime.strptime(Variable.get("start"), "%Y")

    return str(START)


with DAG("flow", schedule=None):
    go()
