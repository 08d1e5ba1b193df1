from airflow import DAG
from airflow.decorators import task
from airflow.hooks.base import BaseHook
from airflow.operators.bash import BashOperator

archive = BaseHook.get_connection("archive")


@task
def total():
    return archive.port + 1


with DAG("flow", schedule=None):
    total()
    BashOperator(
        task_id="dump",
        bash_command=f'echo {archive.host}:{archive.port} "$USER_NAME" done',
        env={"USER_NAME": archive.login},
    )
