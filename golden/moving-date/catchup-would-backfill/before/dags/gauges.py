from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("gauges", schedule="@hourly", start_date=datetime.now() - timedelta(hours=3), catchup=True):
    BashOperator(task_id="work", bash_command="echo done")
