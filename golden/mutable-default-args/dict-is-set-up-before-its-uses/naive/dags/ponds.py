from types import MappingProxyType

from airflow import DAG
from airflow.operators.bash import BashOperator

ARGS = MappingProxyType({"owner": "parks"})
ARGS["retries"] = 2

with DAG("ponds_fill", schedule=None, default_args=dict(ARGS)):
    BashOperator(task_id="work", bash_command="echo done")

with DAG("ponds_weed", schedule=None, default_args=dict(ARGS)):
    BashOperator(task_id="work", bash_command="echo done")
