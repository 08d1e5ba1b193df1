import pandas as pd
from airflow import DAG
from airflow.decorators import task
from pandas import DataFrame


@task
def total():
    return len(DataFrame()) + len(pd.DataFrame.from_dict({}))


with DAG("flow", schedule=None):
    total()
