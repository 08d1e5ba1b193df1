from airflow import DAG
from airflow.decorators import task
from airflow.operators.bash import BashOperator
from importlib import import_module
from paths import landing


@task
def load(source):
    return import_module(f"sources.{source}").run()


with DAG("flow", schedule=None):
    BashOperator(task_id="show", bash_command=f"echo {landing('orders')} ready")
    load("orders")
