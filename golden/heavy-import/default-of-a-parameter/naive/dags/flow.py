from airflow import DAG
from airflow.decorators import task

def size(frame=pd.DataFrame()):
    return len(frame)


@task
def total():
    import pandas as pd

    return size() + len(pd.Series())


with DAG("flow", schedule=None):
    total()
