from airflow import DAG
from airflow.models import BaseOperator


class Export(BaseOperator):
    def execute(self, context):
        return self.BUCKET


with DAG("flow", schedule=None):
    Export(task_id="a")
