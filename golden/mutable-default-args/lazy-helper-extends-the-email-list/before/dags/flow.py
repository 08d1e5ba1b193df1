from airflow import DAG
from airflow.decorators import task

default_args = {"owner": "a", "email": ["a@example.org"]}


@task
def t(**context):
    from alerts import recipients

    return recipients(context)


with DAG("flow", schedule=None, default_args=default_args):
    t()
