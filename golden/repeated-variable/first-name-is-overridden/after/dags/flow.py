from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

QUEUE_VALUE = Variable.get("queue", "default")

QUEUE = QUEUE_VALUE
from local_settings import *

with DAG("flow", schedule=None):
    for n in "abc":
        BashOperator(
            task_id=n, bash_command="true", queue=QUEUE_VALUE, owner=QUEUE
        )
