from airflow import DAG
from airflow.decorators import task

# our own code
from helpers import x


@task
def a():
    # Only the report needs this; keep it in step with the image.
    import pandas as pd

    return len(pd.DataFrame()), x


with DAG("flow", schedule=None):
    a()
