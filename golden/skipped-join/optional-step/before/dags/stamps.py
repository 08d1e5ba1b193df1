from airflow import DAG
from airflow.decorators import task
from airflow.operators.empty import EmptyOperator


@task.branch
def check(paid):
    if paid:
        return "send"
    return "charge"


@task
def send():
    return "sent"


with DAG("stamps", schedule=None):
    choice = check(True)
    sending = send()
    choice >> EmptyOperator(task_id="charge") >> sending
    choice >> sending
