import os

from airflow import DAG
from airflow.models import Variable
from airflow.operators.empty import EmptyOperator

os.environ["AIRFLOW_VAR_LANE"] = "slow"
first = Variable.get("lane")
os.environ["AIRFLOW_VAR_LANE"] = "fast"

with DAG("flow", schedule=None, tags=[first]):
    for name in "ab":
        EmptyOperator(task_id=name, queue=Variable.get("lane"))
