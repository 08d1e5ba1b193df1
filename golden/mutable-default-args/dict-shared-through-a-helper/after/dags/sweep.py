import common
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("sweep", schedule=None, default_args=dict(common.DEFAULT_ARGS), tags=[common.DEFAULT_ARGS["owner"]]):
    BashOperator(task_id="work", bash_command="echo done")
