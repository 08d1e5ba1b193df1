import sys

from airflow import DAG
from airflow.models import Variable
from airflow.operators.python import ExternalPythonOperator

COLOUR = Variable.get("colour")


def draw(colour):
    return colour * 2


with DAG("flow", schedule=None):
    ExternalPythonOperator(
        task_id="draw",
        python=sys.executable,
        python_callable=draw,
        op_kwargs={"colour": COLOUR},
        expect_airflow=False,
    )
