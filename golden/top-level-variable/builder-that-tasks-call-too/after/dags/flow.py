from airflow import DAG
from airflow.operators.bash import BashOperator

from database import environment_templates

with DAG("flow", schedule=None):
    BashOperator(
        task_id="show", bash_command='test "$HOST" = db', env=environment_templates()
    )
