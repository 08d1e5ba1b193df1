from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("flow", schedule=None):
    BashOperator(
        task_id="show",
        bash_command='echo "$A$B$C"',
        env={
            "A": "{{ var.value.a }}",
            "B": "{{ var.value.b }}",
            "C": "{{ var.value.c }}",
        },
    )
