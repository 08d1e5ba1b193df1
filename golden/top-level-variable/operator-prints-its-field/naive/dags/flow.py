from airflow import DAG
from airflow.decorators import task
from airflow.models import BaseOperator

ENV = "{{ var.value.env }}"


class Report(BaseOperator):
    template_fields = ("title",)

    def __init__(self, title, **options):
        super().__init__(**options)
        self.title = title

    def __repr__(self):
        return f"<Report {self.title}>"

    def execute(self, context):
        return self.title


@task
def audit(**context):
    return [f"after {up}" for up in context["task"].upstream_list]


with DAG("flow", schedule=None):
    Report(task_id="report", title=f"{ENV} sales") >> audit()
