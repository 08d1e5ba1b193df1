import sys

from airflow import DAG
from airflow.operators.python import ExternalPythonOperator

COLOUR = "{{ var.value.colour }}"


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
