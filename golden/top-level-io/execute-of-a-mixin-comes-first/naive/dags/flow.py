from pathlib import Path

from airflow import DAG
from airflow.models import BaseOperator
from mixins import SavesState


class Load(BaseOperator):
    def execute(self, context):
        last = Path(__file__).with_name("state.txt").read_text()

        return last


class Daily(SavesState, Load):
    pass


with DAG("flow", schedule=None):
    Daily(task_id="daily")
