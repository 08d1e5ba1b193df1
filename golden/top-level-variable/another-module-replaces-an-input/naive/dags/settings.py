from airflow.models import Variable

SUFFIX = "-early"


def get_name():
    return Variable.get("zone") + SUFFIX
