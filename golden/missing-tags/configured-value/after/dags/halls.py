from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("halls", schedule=None, tags=["venues", "Bob's"]):
    BashOperator(task_id="work", bash_command="echo done")

with DAG("stages", schedule=None, tags=["venues", "Bob's"]):
    BashOperator(task_id="work", bash_command="echo done")

with DAG("bars", schedule=None, tags=["food"]):
    BashOperator(task_id="work", bash_command="echo done")
