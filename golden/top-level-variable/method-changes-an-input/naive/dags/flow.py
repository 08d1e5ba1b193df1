from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from settings import Paths

paths = Paths("raw")
clean_paths = paths.with_layer("clean")


@task
def copy():
    BUCKET = Variable.get("bucket")
    RAW = f"s3://{BUCKET}/{paths.layer}"
    CLEAN = f"s3://{BUCKET}/{clean_paths.layer}"

    return RAW, CLEAN


with DAG("flow", schedule=None):
    copy()
