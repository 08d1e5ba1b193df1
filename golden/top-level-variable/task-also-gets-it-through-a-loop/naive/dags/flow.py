from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.bash import BashOperator

ZONE = "{{ var.value.zone }}"
for last in [ZONE]:
    pass
LABEL = ZONE + last


@task
def show():
    return Variable.get("zone") + last


with DAG("flow", schedule=None):
    show()
    BashOperator(task_id="echo", bash_command='echo "$A"', env={"A": ZONE})
