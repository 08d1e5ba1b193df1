from airflow import DAG
from airflow.models import Variable
from airflow.operators.python import PythonOperator

DEFAULTS = {"args": ["-v"]}


def f():
    cfg = DEFAULTS.copy()
    cfg["args"].append(Variable.get("flag"))
    return cfg


def g():
    return DEFAULTS["args"]


with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f)
    PythonOperator(task_id="g", python_callable=g)
