from airflow import DAG
from airflow.models import Variable

from steps.build import step

with DAG("flow", schedule=None, description=Variable.get("lane")):
    step("a") >> step("b")
