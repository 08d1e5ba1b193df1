from airflow import DAG
from airflow.decorators import task

BUCKET = "{{ var.value.bucket }}"
PATHS = {"orders": f"s3://{BUCKET}/orders", "users": f"s3://{BUCKET}/users"}


@task
def clean(paths):
    return sorted(paths)


with DAG("flow", schedule=None):
    clean(PATHS.values())
