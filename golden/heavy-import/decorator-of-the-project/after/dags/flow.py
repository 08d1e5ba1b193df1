import functools
from typing import TYPE_CHECKING

from airflow import DAG
from airflow.decorators import task

if TYPE_CHECKING:
    import pandas as pd


def logged(function):
    @functools.wraps(function)
    def inner(*args):
        print("calling", function.__name__)
        return function(*args)

    return inner


@logged
def size(frame: "pd.DataFrame"):
    return len(frame)


@task
def total():
    import pandas as pd
    from pandas import DataFrame

    return size(DataFrame()) + size(pd.DataFrame())


with DAG("flow", schedule=None):
    total()
