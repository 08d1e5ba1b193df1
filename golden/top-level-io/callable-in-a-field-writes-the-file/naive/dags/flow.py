from pathlib import Path

from airflow import DAG
from airflow.operators.python import PythonOperator

FARES = Path(__file__).with_name("fares.txt")


def reset(context, jinja_env):
    FARES.write_text("0")
    return {}


def last(**context):
    last_value = FARES.read_text()

    return last_value


with DAG("flow", schedule=None):
    PythonOperator(task_id="last", python_callable=last, templates_dict=reset)
