from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

CONFIG = Variable.get("export", deserialize_json=True)

try:
    LIMIT = f"limit {int(CONFIG.get('limit'))}"
except (TypeError, ValueError):
    LIMIT = "unlimited"

with DAG("flow", schedule=None):
    BashOperator(task_id="export", bash_command=f"echo export {LIMIT} done")
