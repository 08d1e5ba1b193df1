import os
from dataclasses import dataclass

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.bash import BashOperator


@dataclass
class Settings:
    region: str

    def __post_init__(self):
        os.environ["REGION"] = self.region


SETTINGS = Settings(region=Variable.get("region"))


@task
def show():
    return SETTINGS.region


with DAG("flow", schedule=None):
    BashOperator(task_id="cli", bash_command="echo region=$REGION") >> show()
