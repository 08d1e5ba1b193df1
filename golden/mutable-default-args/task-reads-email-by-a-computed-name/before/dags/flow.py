from airflow import DAG
from airflow.decorators import task

DEFAULTS = {"email": ["pools@example.org", "desk@example.org"]}


@task
def count(**context):
    return len(getattr(context["task"], context["params"]["field"]))


with DAG("flow", schedule=None, default_args=DEFAULTS, params={"field": "email"}):
    count()
