from airflow import DAG
from airflow.models import BaseOperator, Variable

class Quiet(BaseOperator):
    template_fields = ("text",)

    def __init__(self, text, **kwargs):
        super().__init__(**kwargs)
        self.text = text

    def render_template_fields(self, context, jinja_env=None):
        pass

    def execute(self, context):
        return self.text


with DAG("flow", schedule=None):
    Quiet(task_id="show", text="{{ var.value.zone }}")
