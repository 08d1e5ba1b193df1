from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

CHANNEL = Variable.get("channel")


def notify(context):
    print(CHANNEL)


with DAG("flow", schedule=None):
    BashOperator(task_id="show", bash_command="echo", on_success_callback=notify)
