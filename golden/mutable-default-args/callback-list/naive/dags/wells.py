from airflow import DAG
from airflow.operators.bash import BashOperator


def mark(context):
    context["ti"].xcom_push("marked", True)


with DAG("wells", schedule=None, default_args={"on_success_callback": (mark,)}):
    BashOperator(task_id="work", bash_command="echo done")
