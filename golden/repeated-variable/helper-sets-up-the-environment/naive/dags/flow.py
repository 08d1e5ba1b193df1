from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.bash import BashOperator
from boot import load_env


LANE = Variable.get("lane", "default")


def make(name):
    return BashOperator(
        task_id=name, bash_command="echo {{ task.queue }}", queue=LANE
    )


load_env()

with DAG("flow", schedule=None):
    make("a")
    make("b")
