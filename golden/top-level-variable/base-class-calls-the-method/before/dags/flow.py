from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.bash import BashOperator

from base import Job

BUCKET = Variable.get("bucket")


def landing(table):
    return f"s3://{BUCKET}/{table}/"


class Orders(Job):
    def extract(self):
        return landing("orders")


@task
def go():
    return Orders().run()


with DAG("flow", schedule=None):
    BashOperator(task_id="check", bash_command=f"echo {landing('orders')} exists") >> go()
