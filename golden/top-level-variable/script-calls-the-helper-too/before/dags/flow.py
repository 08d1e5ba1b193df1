from airflow import DAG
from airflow.operators.bash import BashOperator
from paths import landing

with DAG("flow", schedule=None):
    BashOperator(task_id="show", bash_command=f"echo {landing('orders')} ready")
    BashOperator(task_id="load", bash_command="echo python load.py .")
