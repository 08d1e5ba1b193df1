import sqlite3

conn = sqlite3.connect(":memory:")


def one():
    return conn.execute("select 1").fetchone()[0]


def two():
    return conn.execute("select 2").fetchone()[0]
