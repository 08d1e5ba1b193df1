import sqlite3
from functools import cache


@cache
def get_conn():
    return sqlite3.connect(":memory:")


def one():
    return get_conn().execute("select 1").fetchone()[0]


def two():
    return get_conn().execute("select 2").fetchone()[0]
