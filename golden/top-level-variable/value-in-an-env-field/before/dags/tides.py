from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator

with DAG("tides", schedule=None):
    BashOperator(
        task_id="announce",
        bash_command="echo $HARBOUR",
        env={"HARBOUR": Variable.get("harbour")},
    )
