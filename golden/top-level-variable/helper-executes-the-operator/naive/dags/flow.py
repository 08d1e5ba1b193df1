from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator

CHANNEL = "{{ var.value.bucket }}"


def as_callable(operator):
    def run(**context):
        return operator.execute(context)

    return run


alert = BashOperator(task_id="alert", bash_command=f"echo ALERT to {CHANNEL} now")

with DAG("flow", schedule=None):
    PythonOperator(task_id="a", python_callable=as_callable(alert))
