from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

try:
    ZONE = Variable.get("zone")
except Exception:
    ZONE = "a"

with DAG("flow", schedule=None):
    BashOperator(task_id="show", bash_command='echo "$A"', env={"A": ZONE})
