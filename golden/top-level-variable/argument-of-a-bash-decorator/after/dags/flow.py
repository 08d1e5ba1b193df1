from airflow import DAG
from airflow.decorators import task


@task.bash(env={"A": "{{ var.value.a }}"})
def a():
    return "echo $A"


with DAG("flow", schedule=None):
    a()
