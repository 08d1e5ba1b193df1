import os

from airflow import DAG
from airflow.operators.bash import BashOperator

if os.environ.get("STAGE") == "live":
    with DAG("grants", schedule=None):
        BashOperator(task_id="work", bash_command="echo done")
else:
    with DAG("grants", schedule=None, tags=["trial"]):
        BashOperator(task_id="work", bash_command="echo done")
