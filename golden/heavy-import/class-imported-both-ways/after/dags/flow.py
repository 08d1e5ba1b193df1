from airflow import DAG
from airflow.decorators import task


@task
def total():
    import pandas as pd
    from pandas import DataFrame

    return len(DataFrame()) + len(pd.DataFrame.from_dict({}))


with DAG("flow", schedule=None):
    total()
