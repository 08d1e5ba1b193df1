import pandas as pd
from airflow import DAG
from airflow.decorators import task

class Table(pd.DataFrame):
    pass


@task
def total():
    return len(Table()) + len(pd.Series())


with DAG("flow", schedule=None):
    total()
