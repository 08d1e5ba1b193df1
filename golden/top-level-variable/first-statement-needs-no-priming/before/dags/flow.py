from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from datetime import datetime

RUN = Variable.get("bucket") + datetime.now().strftime("%Y")


def done(context):
    print(RUN)


@task(on_success_callback=done)
def t():
    return RUN


with DAG("flow", schedule=None):
    t()
