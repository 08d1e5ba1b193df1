from airflow import DAG
from airflow.decorators import task
from queries import changed_rows
from state import advance


@task
def load():
    advance("2027-01-02")
    return changed_rows()


with DAG("flow", schedule=None):
    load()
