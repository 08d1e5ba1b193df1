from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.python import PythonOperator

BUCKET = Variable.get("bucket")
JOBS = {
    "orders": {"path": f"s3://{BUCKET}/orders", "mode": "replace"},
    "users": {"path": f"s3://{BUCKET}/users"},
}


def load(path, mode):
    return f"{mode} {path}"


@task
def report():
    return {name: job.get("mode") for name, job in JOBS.items()}


with DAG("flow", schedule=None):
    for name, job in JOBS.items():
        job.setdefault("mode", "append")
        PythonOperator(task_id=name, python_callable=load, op_kwargs=job)
    report()
