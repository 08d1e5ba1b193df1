from airflow.models import Variable

SINCE = Variable.get("watermark")


def changed_rows():
    return f"select * from orders where updated > '{SINCE}'"
