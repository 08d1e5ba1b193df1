import os, sys  # basics
from pandas import (
    DataFrame,  # shapes the tags
)
from airflow import DAG
from airflow.decorators import task

COLUMNS = list(DataFrame({"a": []}).columns)
assert COLUMNS


@task
def total():
    import numpy as np
    from pandas import Series  # sums

    return int(Series([1, 2]).sum() + np.int8(len(os.sep))) + bool(sys.path)


with DAG("flow", schedule=None):
    total()
