from airflow import DAG
from airflow.models import Variable
from airflow.operators.empty import EmptyOperator

import os

with DAG("flow", schedule=None):
    if os.sep == "/":
        EmptyOperator(task_id="a", queue=Variable.get("lane"))
    else:
        EmptyOperator(task_id="b", queue=Variable.get("lane"))
