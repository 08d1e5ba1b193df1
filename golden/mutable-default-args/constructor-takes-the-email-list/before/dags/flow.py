from airflow import DAG
from airflow.models import BaseOperator

default_args = {"email": ["a@x.com"]}


class Notify(BaseOperator):
    def __init__(self, email=None, **kw):
        super().__init__(**kw)
        self.to = email + ["ops@x.com"]


with DAG("d", default_args=default_args) as d:
    Notify(task_id="f")
