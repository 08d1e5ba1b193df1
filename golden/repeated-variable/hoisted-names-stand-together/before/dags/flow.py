from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator


def step(name):
    return BashOperator(
        task_id=name,
        bash_command="true",
        queue=Variable.get("lane"),
        pool=Variable.get("pool"),
        owner=Variable.get("team"),
    )


with DAG("flow", schedule=None):
    step("a") >> step("b") >> step("c")
