from typing import TYPE_CHECKING

from airflow import DAG
from airflow.decorators import task
from pydantic import validate_call

if TYPE_CHECKING:
    import pandas as pd


def year(day: "pd.Timestamp"):
    return day.year


@task
def t():
    import pandas as pd

    return run(pd.Timestamp("2020"))


def run(day):
    return validate_call(year, config={"arbitrary_types_allowed": True})(day)


with DAG("flow", schedule=None):
    t()
