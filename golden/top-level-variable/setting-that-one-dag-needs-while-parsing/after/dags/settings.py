from functools import cache

from airflow.models import Variable

OWNER = "ops"


@cache
def get_lane():
    return Variable.get("lane")
