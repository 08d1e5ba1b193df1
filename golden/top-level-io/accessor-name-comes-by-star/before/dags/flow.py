from airflow import DAG
from airflow.decorators import task
from warehouse import *
from db import *


@task
def go():
    return one(), two(), get_conn("sales")


with DAG("flow", schedule=None):
    go()
