from airflow.models import BaseOperator


class Base(BaseOperator):
    template_fields = ("table",)

    def __init__(self, table, **kwargs):
        super().__init__(**kwargs)
        self.table = table
        self.schema = table.split(".")[0]

    def execute(self, context):
        return self.schema


class Export(Base):
    template_fields = (*Base.template_fields, "bucket")

    def __init__(self, bucket="", note="", **kwargs):
        super().__init__(**kwargs)
        self.bucket = bucket
        self.note = note
