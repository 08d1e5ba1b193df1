from functools import lru_cache

from airflow import DAG
from airflow.decorators import task


@lru_cache
def get_empty():
    import pandas as pd

    return pd.DataFrame(columns=["fare"])


@task
def total():
    import pandas as pd

    return len(pd.Series([1, 2]))


with DAG("flow", schedule=None):
    total()
