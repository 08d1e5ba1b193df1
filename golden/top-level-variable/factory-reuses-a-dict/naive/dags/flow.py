from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

PARAMS = {"layer": "raw"}


def make(table):
    PARAMS["table"] = table

    @task(task_id=table)
    def load():
        bucket = Variable.get("bucket")
        path = f"s3://{bucket}/{PARAMS['layer']}/{PARAMS['table']}"

        return path

    load()


with DAG("flow", schedule=None):
    make("orders")
    make("users")
