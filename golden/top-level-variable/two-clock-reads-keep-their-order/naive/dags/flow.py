from datetime import datetime, timedelta

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

END = datetime.now()


@task
def work():
    start = datetime.now() - timedelta(days=int(Variable.get("days")))

    return (END - start).days


with DAG("flow", schedule=None):
    work()
