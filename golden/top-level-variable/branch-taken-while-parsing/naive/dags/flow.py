from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

MODE = "{{ var.value.mode }}"

with DAG("flow", schedule=None):
    BashOperator(task_id="send", bash_command="echo live" if MODE == "live" else "echo sandbox")
