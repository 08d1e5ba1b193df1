from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from datetime import datetime
from functools import cache


@cache
def get_run():
    return Variable.get("bucket") + datetime.now().strftime("%Y")


def done(context):
    print(get_run())


@task(on_success_callback=done)
def t():
    return get_run()


with DAG("flow", schedule=None):
    t()
