import numpy as np
import pandas as pd
from airflow import DAG
from airflow.decorators import task


@task
def total():
    return 1


with DAG("flow", schedule=None):
    total()

if __name__ == "__main__":
    print(pd.__version__)
