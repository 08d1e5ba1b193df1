from datetime import datetime

import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

ARGS = {"start_date": datetime(2024, 1, 1)}
OPENING = pendulum.datetime(2024, 1, 1, tz="Europe/Oslo")

with DAG("tides", schedule=None, default_args=ARGS):
    BashOperator(task_id="work", bash_command="echo done")

with DAG("tides_fjord", schedule="0 6 * * *", start_date=OPENING, catchup=False):
    BashOperator(task_id="work", bash_command="echo done")
