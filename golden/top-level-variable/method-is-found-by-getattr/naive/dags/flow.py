from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator

BUCKET = "{{ var.value.bucket }}"


def path(t):
    return f"s3://{BUCKET}/{t}/"


class Jobs:
    def load_orders(self):
        return path("orders")


jobs = Jobs()
with DAG("flow", schedule=None):
    BashOperator(task_id="a", bash_command=f"echo {path('a')} x")
    for n in ["orders"]:
        PythonOperator(task_id=n, python_callable=getattr(jobs, f"load_{n}"))
