from airflow import DAG
from airflow.decorators import task

class Table(pd.DataFrame):
    pass


@task
def total():
    import pandas as pd

    return len(Table()) + len(pd.Series())


with DAG("flow", schedule=None):
    total()
