from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

with DAG("flow", schedule=None):
    BashOperator(task_id="b", bash_command="echo %s --limit %d -v" % (Variable.get("name"), 3))
