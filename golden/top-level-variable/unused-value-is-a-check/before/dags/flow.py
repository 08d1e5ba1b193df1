from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator


def require_non_production(env):
    if env == "prod":
        raise ValueError("this DAG drops tables, and must never load in production")
    return env


ENV = require_non_production(Variable.get("env"))

with DAG("flow", schedule=None):
    BashOperator(task_id="drop", bash_command="echo dropped")
