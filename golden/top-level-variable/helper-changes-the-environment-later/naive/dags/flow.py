from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
import os
from creds import use_partner

use_partner()


@task
def t():
    TARGET = os.environ.get("STAGE", "own") + "/" + Variable.get("bucket")

    return TARGET


with DAG("flow", schedule=None):
    t()
