from airflow import DAG

from steps import step

with DAG("flow", schedule=None):
    step("a", "x") >> step("b", "y")
