from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

CONFIG = Variable.get("export", deserialize_json=True)

try:
    REGION_FLAG = f"--region {CONFIG['region']}"
except KeyError:
    REGION_FLAG = "--all-regions"

with DAG("flow", schedule=None):
    BashOperator(task_id="export", bash_command=f"echo export {REGION_FLAG} done")
