import os
import sys

from airflow import DAG
from airflow.operators.bash import BashOperator

sys.path.append(os.path.dirname(__file__))
from lanes import step

with DAG("search", schedule=None):
    step("index") >> BashOperator(task_id="done", bash_command="true")
