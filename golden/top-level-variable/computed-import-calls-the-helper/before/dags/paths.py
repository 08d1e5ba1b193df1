from airflow.models import Variable

BUCKET = Variable.get("bucket")


def landing(table):
    return f"s3://{BUCKET}/landing/{table}"
