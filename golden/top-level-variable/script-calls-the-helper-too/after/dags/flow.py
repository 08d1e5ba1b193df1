from airflow import DAG
from airflow.operators.bash import BashOperator
from paths import landing_templates

with DAG("flow", schedule=None):
    BashOperator(
        task_id="show", bash_command=f"echo {landing_templates('orders')} ready"
    )
    BashOperator(task_id="load", bash_command="echo python load.py .")
