from datetime import datetime

from airflow.decorators import dag
from airflow.operators.bash import BashOperator


@dag(schedule="@daily", start_date=datetime(2025, 1, 6))
def papers():
    BashOperator(task_id="work", bash_command="echo done")
