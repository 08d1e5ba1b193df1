import functools

from airflow import DAG
from airflow.models import Variable
from airflow.operators.empty import EmptyOperator

@functools.cache
def lane():
    return Variable.get("lane")


with DAG("flow", schedule=None):
    for name in ("a", "b"):
        EmptyOperator(task_id=name, queue=lane())
