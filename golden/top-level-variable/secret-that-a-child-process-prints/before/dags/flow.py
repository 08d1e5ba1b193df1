import os
import subprocess
import sys

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

# The deployment would set this.
os.environ.setdefault("AIRFLOW_VAR_DB_PASSWORD", "hunter2x")

password = Variable.get("db_password")


@task
def check():
    assert password


@task
def show():
    script = os.path.join(os.path.dirname(__file__), "login.py")
    print(subprocess.check_output([sys.executable, script], text=True))


with DAG("flow", schedule=None):
    check() >> show()
