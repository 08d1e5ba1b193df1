from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.bash import BashOperator

def zone():
    name = Variable.get("zone")
    return f"zone-{name}"


@task
def show():
    return zone()


with DAG("flow", schedule=None):
    show()
    BashOperator(task_id="echo", bash_command='echo "$A"', env={"A": zone()})
