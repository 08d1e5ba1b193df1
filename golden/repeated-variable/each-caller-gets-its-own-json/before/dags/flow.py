from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

def step(name):
    options = Variable.get("options", deserialize_json=True)
    return BashOperator(task_id=name, bash_command="echo", retries=options.pop("retries", 0))


with DAG("flow", schedule=None):
    step("a")
    step("b")
