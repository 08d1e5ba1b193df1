"""Connecting to a SQLite file creates it, so the connection stays, also through an engine or a hook."""

import pytest

from tests.support.one_task import outcome

HEAD = """import os, pandas, sqlite3
from sqlalchemy import create_engine
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.providers.sqlite.hooks.sqlite import SqliteHook
FILE = "sqlite:///stage.db"
"""


def moves(top):
    text = outcome(HEAD + top, "print(ROWS)", rules=frozenset({"top-level-io"})).changes.get("dags/flow.py")
    return text is not None and "\nROWS = " not in text


@pytest.mark.parametrize(
    "top",
    [
        "ROWS = create_engine(FILE).connect()",
        "ROWS = create_engine(os.getenv('URL', FILE)).raw_connection()",
        "ROWS = pandas.read_sql('select 1', FILE)",
        "engine = create_engine(FILE)\nROWS = pandas.read_sql('select name from sqlite_master', con=engine)",
        "def engine():\n    return create_engine(FILE)\nROWS = engine().connect()",
        "def read(engine):\n    return pandas.read_sql('select 1', engine)\nROWS = read(create_engine(FILE))",
        "ROWS = SqliteHook('db').get_conn()",
        "ROWS = SqliteHook('db').get_sqlalchemy_engine().connect()",
        "class Stage(SqliteHook): ...\nROWS = Stage('db').get_records('select 1')",
    ],
)
def test_a_connection_that_may_create_a_file_stays(top):
    assert not moves(top)


@pytest.mark.parametrize(
    "top",
    [
        "ROWS = create_engine('sqlite://').connect()",
        "ROWS = create_engine('sqlite:///:memory:').connect()",
        "ROWS = create_engine('sqlite:///file:a.db?mode=ro&uri=true').connect()",
        "ROWS = create_engine(f'postgresql://{os.getenv(\"HOST\")}/a').connect()",
        "ROWS = SqliteHook('db').get_records('select name from sites')",
        "ROWS = pandas.read_sql_table('sites', create_engine(FILE))",
        "ROWS = PostgresHook('db').get_records('select 1')",
        "ROWS = pandas.read_sql('select 1', PostgresHook('db').get_conn())",
        "ROWS = sqlite3.connect(':memory:').execute('select 1').fetchall()",
    ],
)
def test_any_other_moves(top):
    assert moves(top)
