from datetime import datetime

from airflow.decorators import dag
from airflow.operators.bash import BashOperator


@dag(schedule="@weekly", start_date=datetime(2025, 1, 6), catchup=False)
def fines():
    BashOperator(task_id="work", bash_command="echo done")
    # more tasks go here
