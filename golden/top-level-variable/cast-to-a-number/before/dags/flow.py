from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

with DAG("flow", schedule=None):
    BashOperator(task_id="b", bash_command=f"echo --n {int(Variable.get('n'))} -v")
