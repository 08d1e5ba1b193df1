import pandas as pd
from airflow import DAG
from airflow.decorators import task


class Cleaner:
    def __call__(self, rows: pd.Series):
        return rows


@task
def describe():
    import inspect

    return str(inspect.signature(Cleaner()))


with DAG("flow", schedule=None):
    describe()
