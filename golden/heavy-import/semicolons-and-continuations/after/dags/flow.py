import os; import sys
from airflow import DAG
from airflow.decorators import task


@task
def total():
    """Adds up."""
    import pandas as pd
    from numpy import mean, median

    return int(pd.Series([mean([1]), median([2])]).sum()) + len(os.sep) + bool(sys.path)


with DAG("flow", schedule=None):
    total()
