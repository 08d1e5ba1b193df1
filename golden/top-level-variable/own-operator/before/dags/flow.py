from airflow import DAG
from airflow.models import Variable

from operators import Export

with DAG("flow", schedule=None):
    Export(task_id="export", table=Variable.get("table"), bucket=Variable.get("bucket"))
