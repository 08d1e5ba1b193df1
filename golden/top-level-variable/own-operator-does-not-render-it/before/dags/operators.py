from airflow.models import BaseOperator


class Base(BaseOperator):
    template_fields = ("table",)

    def __init__(self, table, **kwargs):
        super().__init__(**kwargs)
        self.table = table

    def execute(self, context):
        return self.note


class Export(Base):
    template_fields = (*Base.template_fields, "bucket")

    def __init__(self, bucket="", note="", **kwargs):
        super().__init__(**kwargs)
        self.bucket = bucket
        self.note = note
