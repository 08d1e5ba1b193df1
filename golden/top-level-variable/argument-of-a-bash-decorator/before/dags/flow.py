from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable


@task.bash(env={"A": Variable.get("a")})
def a():
    return "echo $A"


with DAG("flow", schedule=None):
    a()
