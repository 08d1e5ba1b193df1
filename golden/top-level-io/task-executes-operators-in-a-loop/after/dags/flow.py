import sqlite3
from functools import lru_cache

from airflow import DAG
from airflow.decorators import task
from airflow.models import BaseOperator


@lru_cache
def get_conn():
    return sqlite3.connect(":memory:")


class Count(BaseOperator):
    def execute(self, context):
        conn = get_conn()

        conn.execute("create table if not exists t (x)")
        conn.execute("insert into t values (1)")
        return conn.execute("select count(*) from t").fetchone()[0]


@task
def several(**context):
    steps = [Count(task_id=f"c{i}") for i in range(3)]
    return [step.execute(context) for step in steps]


with DAG("flow", schedule=None):
    several()
