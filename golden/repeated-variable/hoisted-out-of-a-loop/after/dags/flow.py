from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

LANE = Variable.get("lane")

with DAG("flow", schedule=None):
    for table in ("trips", "stops", "fares"):
        BashOperator(task_id=table, bash_command="echo", queue=LANE)
