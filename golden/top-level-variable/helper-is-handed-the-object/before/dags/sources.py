from airflow.models import Variable


class Source:
    def __init__(self, table):
        self.table = table

    def path(self):
        return f"s3://{Variable.get('bucket')}/{self.table}/"
