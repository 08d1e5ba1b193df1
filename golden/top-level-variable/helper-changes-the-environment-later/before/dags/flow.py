from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
import os
from creds import use_partner

TARGET = os.environ.get("STAGE", "own") + "/" + Variable.get("bucket")
use_partner()


@task
def t():
    return TARGET


with DAG("flow", schedule=None):
    t()
