import asyncio

from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

ZONE = Variable.get("zone")


async def fetch():
    return ZONE


@task
def show():
    return asyncio.run(fetch())


with DAG("flow", schedule=None):
    show()
