import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("moons", schedule=None, start_date=pendulum.datetime(2024, 1, 1, tz="UTC")):
    BashOperator(task_id="work", bash_command="echo done")
