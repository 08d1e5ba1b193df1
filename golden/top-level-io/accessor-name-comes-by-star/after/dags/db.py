import sqlite3
from functools import lru_cache


@lru_cache
def fetch_conn():
    return sqlite3.connect(":memory:")


def one():
    return fetch_conn().execute("select 1").fetchone()[0]


def two():
    return fetch_conn().execute("select 2").fetchone()[0]
