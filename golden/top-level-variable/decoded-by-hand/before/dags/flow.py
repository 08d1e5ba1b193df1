import json

from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

cfg = json.loads(Variable.get("cfg"))
with DAG("flow", schedule=None):
    BashOperator(task_id="b", bash_command=f"echo {cfg['table']} --go")
