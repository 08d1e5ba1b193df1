from airflow.models import Variable


def region():
    return Variable.get("region")
