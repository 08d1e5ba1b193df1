from airflow import DAG
from airflow.decorators import task


@task
def total():
    return 1


with DAG("flow", schedule=None):
    total()

if __name__ == "__main__":
    import pandas as pd

    print(pd.__version__)
