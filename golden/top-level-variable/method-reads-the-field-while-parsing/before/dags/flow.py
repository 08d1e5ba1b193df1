from airflow import DAG
from airflow.models import BaseOperator
from airflow.models import Variable


class Op(BaseOperator):
    template_fields = ("region",)

    def __init__(self, region, **kw):
        super().__init__(**kw)
        self.region = region

    def describe(self):
        return f"Loads {self.region}"

    def execute(self, context):
        return self.region


with DAG("flow", schedule=None):
    o = Op(task_id="o", region=Variable.get("region"))
    o.doc_md = o.describe()
