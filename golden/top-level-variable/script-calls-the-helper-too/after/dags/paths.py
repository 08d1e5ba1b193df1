from airflow.models import Variable


def landing(table):
    return f"s3://{Variable.get('bucket')}/landing/{table}"


def landing_templates(table):
    """`landing` for operator arguments: Airflow fills it in when the task runs."""
    return f"s3://{{{{ var.value.bucket }}}}/landing/{table}"
