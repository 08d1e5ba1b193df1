from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator

ZONE = Variable.get("zone")


@task
def label(zone, suffix):
    return zone + suffix


def shout(zone):
    return zone.upper()


with DAG("flow", schedule=None):
    label(ZONE, suffix="!")
    label.override(task_id="each").partial(zone=ZONE).expand(suffix=["a", ZONE])
    PythonOperator(task_id="shout", python_callable=shout, op_kwargs={"zone": ZONE})
    BashOperator.partial(task_id="many", env={"A": ZONE}).expand(bash_command=['echo "$A"'])
