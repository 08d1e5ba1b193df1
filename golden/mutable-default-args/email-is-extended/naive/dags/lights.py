from airflow import DAG
from airflow.operators.bash import BashOperator

BASE = {"owner": "streets", "email": ("streets@example.org",)}

with DAG("lights", schedule=None, default_args={**BASE, "email": BASE["email"] + ["night@example.org"]}):
    BashOperator(task_id="work", bash_command="echo done")
