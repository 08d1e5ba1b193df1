from airflow import DAG
from airflow.decorators import dag, task


@task
def load(table, day):
    return table


with DAG("flow", schedule=None):
    load("a", "b")


@dag(schedule=None)
def old():
    load("a")


old()
