from airflow import DAG
from airflow.decorators import task

# Only the report needs this; keep it in step with the image.
import pandas as pd

# our own code
from helpers import x


@task
def a():
    return len(pd.DataFrame()), x


with DAG("flow", schedule=None):
    a()
