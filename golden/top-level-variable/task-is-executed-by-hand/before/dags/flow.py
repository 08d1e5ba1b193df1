from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator

alert = BashOperator(task_id="alert", bash_command="true")


def make():
    return BashOperator(task_id="notify", bash_command=f"echo {Variable.get('region')} x")


notify = make()


def f(**ctx):
    return notify.execute(ctx)


with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f)
