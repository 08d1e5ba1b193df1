from types import MappingProxyType

from airflow import DAG
from airflow.operators.bash import BashOperator

SHARED = {"email": ["farm@example.org"], "env": MappingProxyType({"GRAIN": "oats"})}

with DAG("silos_east", schedule=None, default_args=SHARED):
    BashOperator(task_id="work", bash_command="echo done")

SHARED["env"]["GRAIN"] = "rye"

with DAG("silos_west", schedule=None, default_args=SHARED):
    BashOperator(task_id="work", bash_command="echo done")
