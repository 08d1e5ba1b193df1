from datetime import datetime, timedelta

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

START = datetime.now() - timedelta(days=int(Variable.get("days")))
END = datetime.now()


@task
def work():
    return (END - START).days


with DAG("flow", schedule=None):
    work()
