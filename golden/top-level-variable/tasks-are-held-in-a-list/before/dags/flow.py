from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

with DAG("flow", schedule=None):
    steps = [BashOperator(task_id="b", bash_command=f"echo {Variable.get('r')} -x")]
    for s in steps:
        s.doc_md = s.bash_command
