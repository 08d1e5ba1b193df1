from airflow import DAG
from airflow.operators.bash import BashOperator

ENV = "{{ var.value.env }}"


def step(name, script):
    return BashOperator(task_id=name, bash_command=f"scripts/{ENV}/{script}")


with DAG("flow", schedule=None):
    step("load", "load.sh")
