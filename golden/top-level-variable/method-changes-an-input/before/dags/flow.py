from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from settings import Paths

paths = Paths("raw")
BUCKET = Variable.get("bucket")
RAW = f"s3://{BUCKET}/{paths.layer}"
clean_paths = paths.with_layer("clean")
CLEAN = f"s3://{BUCKET}/{clean_paths.layer}"


@task
def copy():
    return RAW, CLEAN


with DAG("flow", schedule=None):
    copy()
