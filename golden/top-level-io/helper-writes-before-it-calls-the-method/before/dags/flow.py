from pathlib import Path

from airflow import DAG
from airflow.decorators import task
from running import run

LAST = Path(__file__).with_name("state.txt").read_text()


class Orders:
    def since(self):
        return LAST


@task
def work():
    return run(Orders())


with DAG("flow", schedule=None):
    work()
