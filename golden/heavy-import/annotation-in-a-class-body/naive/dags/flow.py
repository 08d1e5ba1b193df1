from airflow import DAG
from airflow.decorators import task
from pydantic import BaseModel


class Sheet(BaseModel, arbitrary_types_allowed=True):
    rows: "pd.Series | None" = None


@task
def total():
    return Sheet().rows is None


with DAG("flow", schedule=None):
    total()
