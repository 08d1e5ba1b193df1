from airflow import DAG
from airflow.operators.bash import BashOperator

BASE = {"email": ("farm@example.org",)}
urgent = BASE.copy()
urgent["email"].append("vet@example.org")

with DAG("barns_sick", schedule=None, default_args=urgent):
    BashOperator(task_id="work", bash_command="echo done")

with DAG("barns_well", schedule=None, default_args=BASE):
    BashOperator(task_id="work", bash_command="echo done")
