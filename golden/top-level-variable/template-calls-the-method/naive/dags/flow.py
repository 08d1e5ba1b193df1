from airflow import DAG
from airflow.operators.bash import BashOperator


class Source:
    def path(self):
        return "s3://{{ var.value.bucket }}/t/"


orders = Source()
with DAG("flow", schedule=None, user_defined_macros={"source": orders}):
    BashOperator(task_id="a", bash_command=f"echo {orders.path()} exists")
    BashOperator(task_id="b", bash_command="echo {{ source.path() }}")
