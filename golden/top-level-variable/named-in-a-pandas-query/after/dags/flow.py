from airflow import DAG
from airflow.models import Variable
from airflow.operators.python import PythonOperator

REGION = Variable.get("region")


def f():
    import pandas as pd

    df = pd.DataFrame({"r": ["eu", "us"]})
    return len(df.query("r == @REGION"))


with DAG("flow", schedule=None):
    PythonOperator(task_id="f", python_callable=f)
