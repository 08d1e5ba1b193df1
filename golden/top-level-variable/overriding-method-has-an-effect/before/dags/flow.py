from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.bash import BashOperator
from sources import Config

CONFIG = Config(Variable.get("region"))


@task
def a():
    return CONFIG.region


with DAG("flow", schedule=None):
    BashOperator(task_id="cli", bash_command="echo region=$REGION") >> a()
