from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

def step(name, lane):
    return BashOperator(task_id=name, bash_command="echo", queue=Variable.get("lane", lane))


with DAG("flow", schedule=None):
    step("a", "wide")
    step("b", "narrow")
