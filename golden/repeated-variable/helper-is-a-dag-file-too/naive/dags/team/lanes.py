from airflow import DAG
from airflow.operators.bash import BashOperator
from variable_cache import cached_variable


def step(name):
    return BashOperator(task_id=name, bash_command="true", queue=cached_variable("lane", name))


if __name__ != "lanes":  # Airflow loads it under another name
    with DAG("lanes", schedule=None):
        for name in ("a", "b", "c"):
            step(name)
