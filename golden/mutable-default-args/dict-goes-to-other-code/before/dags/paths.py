import json

from airflow import DAG
from airflow.operators.bash import BashOperator

ARGS = {"owner": "parks"}

with DAG("paths_lay", schedule=None, default_args=ARGS, doc_md=json.dumps(ARGS)):
    BashOperator(task_id="work", bash_command="echo done")

with DAG("paths_mend", schedule=None, default_args=ARGS):
    BashOperator(task_id="work", bash_command="echo done")
