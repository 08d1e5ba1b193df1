from airflow import DAG
from airflow.operators.bash import BashOperator
from bare import YEAR

with DAG("user", schedule=None, tags=[YEAR, "bare"]):
    BashOperator(task_id="work", bash_command="echo done")
