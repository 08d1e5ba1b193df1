from airflow import DAG
from airflow.decorators import task
from airflow.hooks.base import BaseHook
from airflow.operators.bash import BashOperator


@task
def total():
    archive = BaseHook.get_connection("archive")

    return archive.port + 1


with DAG("flow", schedule=None):
    total()
    BashOperator(
        task_id="dump",
        bash_command='echo {{ conn.archive.host }}:{{ conn.archive.port }} "$USER_NAME" done',
        env={"USER_NAME": "{{ conn.archive.login }}"},
    )
