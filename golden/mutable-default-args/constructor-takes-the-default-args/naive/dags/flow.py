from airflow import DAG
from airflow.models import BaseOperator


class Report(BaseOperator):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.lists = [each for each in kwargs["default_args"].values() if isinstance(each, list)]

    def execute(self, context):
        return self.lists


with DAG("flow", schedule=None, default_args={"email": "a@example.org,b@example.org"}):
    Report(task_id="report")
