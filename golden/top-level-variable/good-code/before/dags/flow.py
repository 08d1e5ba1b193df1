from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.bash import BashOperator

def zone():
    return Variable.get("zone")


@task
def show():
    return zone()


with DAG("flow", schedule=None):
    show()
    BashOperator(task_id="echo", bash_command="echo {{ var.value.zone }}")
