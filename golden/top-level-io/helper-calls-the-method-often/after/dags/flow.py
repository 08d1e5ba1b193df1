from airflow import DAG
from airflow.decorators import task
import sqlite3
from functools import lru_cache
from runner import run_all


@lru_cache
def get_conn():
    return sqlite3.connect(":memory:")


class Loader:
    def load(self, i):
        conn = get_conn()

        conn.execute("create table if not exists x(a)")
        conn.execute("insert into x values (1)")
        return conn.execute("select count(*) from x").fetchone()[0]


@task
def t():
    return run_all(Loader())


with DAG("flow", schedule=None):
    t()
