from airflow import DAG
from airflow.models import BaseOperator


class SumOperator(BaseOperator):
    def execute(self, context):
        import pandas as pd

        return int(pd.Series([1, 2]).sum())


with DAG("flow", schedule=None):
    SumOperator(task_id="sum")
