BUCKET = "{{ var.value.bucket }}"


def landing(table):
    return f"s3://{BUCKET}/landing/{table}"
