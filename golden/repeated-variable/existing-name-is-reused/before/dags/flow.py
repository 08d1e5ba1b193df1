from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

LANE = Variable.get("lane")

with DAG("flow", schedule=None):
    BashOperator(task_id="a", bash_command="echo", queue=LANE)
    BashOperator(task_id="b", bash_command="echo", queue=Variable.get("lane"))
