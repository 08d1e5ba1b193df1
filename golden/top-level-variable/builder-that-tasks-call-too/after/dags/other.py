from airflow import DAG
from airflow.decorators import task
from airflow.operators.bash import BashOperator

from database import environment, environment_templates


@task
def host():
    return environment()["HOST"]


with DAG("other", schedule=None):
    host()
    BashOperator(task_id="a", bash_command='echo "$URL"', env=environment_templates())
    BashOperator(task_id="b", bash_command='echo "$HOST"', env=environment_templates())
