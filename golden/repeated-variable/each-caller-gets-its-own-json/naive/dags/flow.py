from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

OPTIONS = Variable.get("options", deserialize_json=True)


def step(name):
    options = OPTIONS
    return BashOperator(task_id=name, bash_command="echo", retries=options.pop("retries", 0))


with DAG("flow", schedule=None):
    step("a")
    step("b")
