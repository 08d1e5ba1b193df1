from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.bash import BashOperator

SPEC = {"table": "orders", "retries": 2}
BUCKET = Variable.get("bucket")
PATH = f"s3://{BUCKET}/{SPEC.get('table', 'misc')}"


def make(spec):
    table = spec.pop("table")
    return BashOperator(task_id=table, bash_command="true", **spec)


@task
def path():
    return PATH


with DAG("flow", schedule=None):
    path() >> make(SPEC)
