from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

NAME = "{{ var.value.name }}"

with DAG("flow", schedule=None):
    BashOperator(task_id="show", bash_command="echo ${" + NAME + "} .", env={"A": "1"})
