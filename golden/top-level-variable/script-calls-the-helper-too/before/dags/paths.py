from airflow.models import Variable


def landing(table):
    return f"s3://{Variable.get('bucket')}/landing/{table}"
