from airflow import DAG
from dags.common.steps import step

with DAG("flow", schedule=None):
    for name in ("a", "b", "c"):
        step(name)
