from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
from settings import REGION

with DAG("flow", schedule=None):
    part = f"{REGION[:2]}/{int(Variable.get('count'))}"
    BashOperator(task_id="shell", bash_command="echo $PART .", env={"PART": part})
    PythonOperator(task_id="python", python_callable=lambda: part)
