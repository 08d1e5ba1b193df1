import pandas as pd
from airflow import DAG
from airflow.models import BaseOperator


class SumOperator(BaseOperator):
    def execute(self, context):
        return int(pd.Series([1, 2]).sum())


with DAG("flow", schedule=None):
    SumOperator(task_id="sum")
