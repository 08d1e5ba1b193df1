from functools import lru_cache

from airflow.models import Variable

NAME = "shop"


@lru_cache
def get_env():
    return Variable.get("env")


def landing(table):
    return f"s3://{Variable.get('bucket')}/{get_env()}/{table}"
