from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("p", schedule=None) as dag:
    BashOperator(task_id="b", bash_command="true")


def debug():
    with DAG("scratch", schedule=None) as t:
        BashOperator(task_id="b", bash_command="true")
    t.test()
