from airflow.models import Variable


def setting(key):
    return Variable.get(key)
