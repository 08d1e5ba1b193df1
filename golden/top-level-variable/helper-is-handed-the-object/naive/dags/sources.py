class Source:
    def __init__(self, table):
        self.table = table

    def path(self):
        return f"s3://{{{{ var.value.bucket }}}}/{self.table}/"
