from airflow import DAG
from airflow.decorators import task
import pandas as pd
from pydantic import validate_call


def year(day: pd.Timestamp):
    return day.year


@task
def t():
    return run(pd.Timestamp("2020"))


def run(day):
    return validate_call(year, config={"arbitrary_types_allowed": True})(day)


with DAG("flow", schedule=None):
    t()
