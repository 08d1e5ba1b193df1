from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

STEP = Variable.get("step")

with DAG("flow", schedule=None):
    BashOperator(task_id="run", bash_command=f"scripts/{STEP}.sh")
