from functools import cache

from airflow.models import Variable


@cache
def get_since():
    return Variable.get("watermark")


def changed_rows():
    return f"select * from orders where updated > '{get_since()}'"
