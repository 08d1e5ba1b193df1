from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.bash import BashOperator

BUCKET = Variable.get("bucket")


@task
def audit(**context):
    return [up.bash_command for up in context["task"].upstream_list]


with DAG("flow", schedule=None):
    BashOperator(task_id="e", bash_command=f"echo {BUCKET} ok") >> audit()
