from airflow import DAG
from airflow.models import Variable, BaseOperator

BUCKET = Variable.get("bucket")


class Landing:
    template_fields = ("bucket",)


class Export(BaseOperator, Landing):
    def __init__(self, bucket, **kwargs):
        super().__init__(**kwargs)
        self.bucket = bucket

    def execute(self, context):
        return self.bucket


with DAG("flow", schedule=None):
    Export(task_id="e", bucket=BUCKET)
