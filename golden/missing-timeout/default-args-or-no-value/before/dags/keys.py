from datetime import timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("keys", schedule=None, default_args={"execution_timeout": timedelta(hours=1)}):
    BashOperator(task_id="work", bash_command="echo done")

with DAG("fobs", schedule=None):
    BashOperator(task_id="work", bash_command="echo done")
