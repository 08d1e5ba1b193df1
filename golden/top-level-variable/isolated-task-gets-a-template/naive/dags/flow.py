import sys

from airflow import DAG
from airflow.models import Variable
from airflow.operators.python import ExternalPythonOperator



def draw():
    colour = Variable.get("colour")
    return colour * 2


with DAG("flow", schedule=None):
    ExternalPythonOperator(
        task_id="draw",
        python=sys.executable,
        python_callable=draw,
        expect_airflow=False,
    )
