from airflow import DAG
from airflow.operators.bash import BashOperator
from ledger import YEAR

with DAG("audit", schedule=None, tags=[YEAR]):
    BashOperator(task_id="work", bash_command="echo done")
