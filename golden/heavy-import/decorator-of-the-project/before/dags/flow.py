import functools

import pandas as pd
from airflow import DAG
from airflow.decorators import task


def logged(function):
    @functools.wraps(function)
    def inner(*args):
        print("calling", function.__name__)
        return function(*args)

    return inner


@logged
def size(frame: pd.DataFrame):
    return len(frame)


@task
def total():
    from pandas import DataFrame

    return size(DataFrame()) + size(pd.DataFrame())


with DAG("flow", schedule=None):
    total()
