from airflow import DAG
from airflow.decorators import task
from pandas import DataFrame, Series


@task
def total():
    return int(Series([1, 2]).sum())


with DAG("flow", schedule=None, tags=list(DataFrame({"a": []}).columns)):
    total()
