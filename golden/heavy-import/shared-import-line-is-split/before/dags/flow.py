import os, numpy as np, sys  # basics
from pandas import (
    DataFrame,  # shapes the tags
    read_json,  # reads
)
from airflow import DAG
from airflow.decorators import task

COLUMNS = list(DataFrame({"a": []}).columns)


@task
def total():
    return int(np.int8(len(os.sep))) + bool(sys.path) + callable(read_json)


with DAG("flow", schedule=None, tags=COLUMNS):
    total()
