import os

from airflow.models import Variable

os.environ["TEAM"] = "trams"


def setting(name):
    return Variable.get(name)
