from datetime import datetime, timedelta

import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

ARGS = {"start_date": datetime.now() - timedelta(days=2)}
OPENING = pendulum.today("Europe/Oslo").subtract(days=1)

with DAG("tides", schedule=None, default_args=ARGS):
    BashOperator(task_id="work", bash_command="echo done")

with DAG("tides_fjord", schedule="0 6 * * *", start_date=OPENING, catchup=False):
    BashOperator(task_id="work", bash_command="echo done")
