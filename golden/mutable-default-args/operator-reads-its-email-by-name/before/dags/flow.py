from airflow import DAG
from airflow.models import BaseOperator

DEFAULTS = {"email": ["pools@example.org", "desk@example.org"]}


class DigestOperator(BaseOperator):
    def execute(self, context):
        return {name: getattr(self, name) for name in ("owner", "email")}


with DAG("flow", schedule=None, default_args=DEFAULTS):
    DigestOperator(task_id="digest")
