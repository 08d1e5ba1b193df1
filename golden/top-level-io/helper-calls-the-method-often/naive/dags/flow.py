from airflow import DAG
from airflow.decorators import task
import sqlite3
from runner import run_all


class Loader:
    def load(self, i):
        conn = sqlite3.connect(":memory:")

        conn.execute("create table if not exists x(a)")
        conn.execute("insert into x values (1)")
        return conn.execute("select count(*) from x").fetchone()[0]


@task
def t():
    return run_all(Loader())


with DAG("flow", schedule=None):
    t()
