import os

import pandas as pd
from airflow import DAG
from airflow.operators.python import PythonOperator

os.environ["DJANGO_SETTINGS_MODULE"] = "shop.settings"


def total():
    return [int(pd.Series([1, 2]).sum()), os.environ["DJANGO_SETTINGS_MODULE"]]


with DAG("flow", schedule=None):
    PythonOperator(task_id="total", python_callable=total)
