import os, sys  # basics
from pandas import (
    DataFrame,  # shapes the tags
)
from airflow import DAG
from airflow.decorators import task

COLUMNS = list(DataFrame({"a": []}).columns)


@task
def total():
    import numpy as np
    from pandas import read_json  # reads

    return int(np.int8(len(os.sep))) + bool(sys.path) + callable(read_json)


with DAG("flow", schedule=None, tags=COLUMNS):
    total()
