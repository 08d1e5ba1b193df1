from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("flow", schedule=None):
    BashOperator(
        task_id="b",
        bash_command=("echo --a {{ var.value.a }} --d {{ dag.dag_id }} --e {x} "),
    )
