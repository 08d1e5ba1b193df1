from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator

for line in ("red", "green", "blue"):
    dag = DAG(f"metro_{line}", schedule="@daily", start_date=datetime(2025, 1, 6))
    BashOperator(task_id="work", bash_command="echo done", dag=dag)
