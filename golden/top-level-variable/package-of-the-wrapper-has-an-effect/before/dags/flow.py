from airflow import DAG
from airflow.operators.bash import BashOperator
from common.variables import setting

with DAG("flow", schedule=None):
    BashOperator(task_id="cli", bash_command=f"echo {setting('region')} $TEAM")
