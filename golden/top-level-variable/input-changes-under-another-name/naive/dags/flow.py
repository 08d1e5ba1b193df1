from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

STOPS = ["a"]
LINES = {"red": STOPS}


@task
def show():
    return f"{Variable.get('zone')}: {len(STOPS)}"


LINES["red"].append("b")


with DAG("flow", schedule=None):
    show()
