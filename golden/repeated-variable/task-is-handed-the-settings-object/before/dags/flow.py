from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
from settings import settings
from waiting import advance

with DAG("flow", schedule=None):
    for name in ("a", "b", "c"):
        BashOperator(task_id=name, bash_command="true", queue=settings.get("queue"))
    PythonOperator(task_id="advance", python_callable=advance, op_args=[settings])
