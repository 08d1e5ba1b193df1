from airflow import DAG

from steps.build import step
from variable_cache import cached_variable

with DAG("flow", schedule=None, description=cached_variable("lane")):
    step("a") >> step("b")
