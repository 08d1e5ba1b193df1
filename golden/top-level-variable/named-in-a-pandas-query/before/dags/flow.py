from airflow import DAG
from airflow.models import Variable
from airflow.operators.python import PythonOperator
import pandas as pd

REGION = Variable.get("region")


def f():
    df = pd.DataFrame({"r": ["eu", "us"]})
    return len(df.query("r == @REGION"))


with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f)
