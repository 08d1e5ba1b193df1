from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

with DAG("flow", schedule=None):
    first = BashOperator(task_id="first", bash_command=f"echo {Variable.get('zone')} .")
    first.doc_md = first.bash_command
