from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

with DAG("flow", schedule=None, jinja_environment_kwargs={"variable_start_string": "[[", "variable_end_string": "]]"}):
    BashOperator(task_id="show", bash_command='echo "$A"', env={"A": "{{ var.value.zone }}"})
