from airflow import DAG
from airflow.operators.bash import BashOperator

try:
    REGION_FLAG = "--region {{ var.json.export.region }}"
except KeyError:
    REGION_FLAG = "--all-regions"

with DAG("flow", schedule=None):
    BashOperator(task_id="export", bash_command=f"echo export {REGION_FLAG} done")
