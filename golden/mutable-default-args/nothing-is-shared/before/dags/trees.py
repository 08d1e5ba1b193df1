from airflow import DAG
from airflow.operators.bash import BashOperator

BASE = {"owner": "parks", "email": "trees@example.org"}
CONTACT = {"email": ["desk@example.org"]}
own = dict(BASE)
own["retries"] = 2

with DAG("trees_plant", schedule=None, default_args=own, params=CONTACT):
    BashOperator(task_id="work", bash_command="echo done")

with DAG("trees_prune", schedule=None, default_args={**BASE, "retries": 3}):
    BashOperator(task_id="work", bash_command="echo done")
