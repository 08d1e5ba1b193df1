from airflow import DAG
from airflow.decorators import task


@task
def recipients(**context):
    return context["task"].email + ["signs@example.org"]


with DAG("signs", schedule=None, default_args={"email": ["streets@example.org"]}):
    recipients()
