from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

SEASON = Variable.get("season")

with DAG("locks", schedule=None):
    command = "echo break the ice" if SEASON == "winter" else "echo open the gates"
    BashOperator(task_id="prepare", bash_command=command)
