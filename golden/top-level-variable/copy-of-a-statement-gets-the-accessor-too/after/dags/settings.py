from functools import cache

from airflow.models import Variable

OWNER = "data"


@cache
def get_region():
    return Variable.get("region")
