from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

QUEUE = Variable.get("queue", "default")
from local_settings import *

with DAG("flow", schedule=None):
    for n in "abc":
        BashOperator(
            task_id=n, bash_command="true", queue=QUEUE, owner=QUEUE
        )
