import os; import pandas as pd; import sys
from numpy import \
    mean, median
from airflow import DAG
from airflow.decorators import task


@task
def total():
    """Adds up."""; return int(pd.Series([mean([1]), median([2])]).sum()) + len(os.sep) + bool(sys.path)


with DAG("flow", schedule=None):
    total()
