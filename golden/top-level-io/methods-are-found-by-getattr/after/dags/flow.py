from airflow import DAG
from airflow.decorators import task
import sqlite3
from functools import lru_cache


@lru_cache
def get_conn():
    return sqlite3.connect(":memory:")


class Steps:
    def step_create(self):
        get_conn().execute("create table x(a)")

    def step_count(self):
        return get_conn().execute("select count(*) from x").fetchone()[0]


@task
def t():
    steps = Steps()
    return [getattr(steps, f"step_{name}")() for name in ("create", "count")]


with DAG("flow", schedule=None):
    t()
