from pathlib import Path

from airflow import DAG
from airflow.models import BaseOperator
from mixins import SavesState

LAST = Path(__file__).with_name("state.txt").read_text()


class Load(BaseOperator):
    def execute(self, context):
        return LAST


class Daily(SavesState, Load):
    pass


with DAG("flow", schedule=None):
    Daily(task_id="daily")
