from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator


def step(name):
    return BashOperator(task_id=name, bash_command="true", queue=Variable.get("lane", name))


if __name__ != "lanes":  # Airflow loads it under another name
    with DAG("lanes", schedule=None):
        for name in ("a", "b", "c"):
            step(name)
