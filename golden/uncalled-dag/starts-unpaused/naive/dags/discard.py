from datetime import datetime

from airflow.decorators import dag
from airflow.operators.bash import BashOperator


@dag(schedule="@daily", start_date=datetime(2025, 1, 6), catchup=False, is_paused_upon_creation=False)
def discard():
    BashOperator(task_id="work", bash_command="echo done")


discard()
