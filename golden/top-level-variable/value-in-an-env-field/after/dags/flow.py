from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("flow", schedule=None):
    BashOperator(task_id="show", bash_command='echo "$A"', env={"A": "{{ var.value.region }}"})
