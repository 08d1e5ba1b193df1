from airflow import DAG
from airflow.decorators import task
import sqlite3
from functools import lru_cache
from airflow.operators.python import PythonOperator


@lru_cache
def get_conn():
    return sqlite3.connect(":memory:")


class EachOperator(PythonOperator):
    def execute_callable(self):
        return [self.python_callable(i) for i in range(3)]


def load(i):
    conn = get_conn()

    conn.execute("create table if not exists x(a)")
    conn.execute("insert into x values (1)")
    return conn.execute("select count(*) from x").fetchone()[0]


with DAG("flow", schedule=None):
    EachOperator(task_id="a", python_callable=load)
