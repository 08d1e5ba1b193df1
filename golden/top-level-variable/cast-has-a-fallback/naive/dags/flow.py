from airflow import DAG
from airflow.operators.bash import BashOperator

try:
    LIMIT = "limit {{ var.json.export.get('limit') | int(not_a_number) }}"
except (TypeError, ValueError):
    LIMIT = "unlimited"

with DAG("flow", schedule=None):
    BashOperator(task_id="export", bash_command=f"echo export {LIMIT} done")
