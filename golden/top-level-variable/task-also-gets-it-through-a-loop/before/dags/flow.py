from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.bash import BashOperator

ZONE = Variable.get("zone")
for last in [ZONE]:
    pass
LABEL = ZONE + last


@task
def show():
    return LABEL


with DAG("flow", schedule=None):
    show()
    BashOperator(task_id="echo", bash_command='echo "$A"', env={"A": ZONE})
