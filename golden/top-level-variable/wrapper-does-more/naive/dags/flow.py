from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

def setting(name):
    return Variable.get(name).upper()


with DAG("flow", schedule=None):
    BashOperator(task_id="show", bash_command='echo "$A"', env={"A": "{{ var.value.zone }}"})
