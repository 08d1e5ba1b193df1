from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

STOPS = ["a"]
LINES = {"red": STOPS}
LABEL = f"{Variable.get('zone')}: {len(STOPS)}"


@task
def show():
    return LABEL


LINES["red"].append("b")


with DAG("flow", schedule=None):
    show()
