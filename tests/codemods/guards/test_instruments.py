"""Work does not move by default into code that a test may measure, or whose output it reads."""

import textwrap

import pytest

from tests.support.one_task import ZONE, outcome

HEAD = "import os, pytest\nimport flow\n"
RUN = "flow.work.function()"
READER = "import json\ndef read():\n    print('reading')\n    return json.load(open('rates.json'))\n"
CODE = {
    "variable": (ZONE, "print(ZONE.upper())"),
    "file": (f"{READER}RATES = read()", "print(RATES)"),
    "import": ("import pandas", "return pandas.Series([1]).size"),
}


def moves(code, test, **others):
    files = {"tests/test_flow.py": test.replace("RUN", RUN), **others}
    return "dags/flow.py" in outcome(*CODE[code], files).changes


def suite(top, takes, body):
    function = f"def test_it({takes}):\n{textwrap.indent(body, '    ')}\n"
    code = f"class TestIt:\n{textwrap.indent(function, '    ')}" if takes == "self" else function
    return f"{HEAD}{top}\n{code}"


MEASURING = [
    ("", "capsys", "RUN\nassert capsys.readouterr().out == 'a'"),
    ("", "capfd", "RUN\nout, err = capfd.readouterr()\nassert not err"),
    ("", "caplog", "RUN\nassert not [r for r in caplog.records if r.name == 'flow']"),
    ("", "caplog", "RUN\nassert 'failed' not in caplog.text"),
    ("", "caplog", "RUN\nassert caplog.records[0].message == 'a'"),
    ("", "request", "RUN\nassert not request.getfixturevalue('caplog').text"),
    ("", "self", "with self.assertLogs() as logs:\n    RUN\nself.assertEqual(len(logs.output), 1)"),
    ("", "self", "with self.assertNoLogs():\n    RUN"),
    (
        "import contextlib, io",
        "",
        "with contextlib.redirect_stdout(io.StringIO()) as out:\n    RUN\nassert out",
    ),
    ("import logging", "", "seen = []\nlogging.getLogger().addFilter(seen.append)\nRUN\nassert not seen"),
    ("", "monkeypatch, tmp_path", "monkeypatch.setattr('sys.stdout', open(tmp_path / 'a', 'w'))\nRUN"),
    ("from sqlalchemy import event", "", "event.listen(object, 'before_cursor_execute', pytest.fail)\nRUN"),
    ("import tracemalloc", "", "tracemalloc.start()\nRUN\nassert tracemalloc.get_traced_memory()[1] < 9"),
    ("import psutil", "", "RUN\nassert psutil.Process().memory_info().rss < 9"),
    ("import sys", "", "sys.setprofile(pytest.fail)\nRUN"),
    ("import signal", "", "signal.alarm(1)\nRUN"),
    ("import pytest_socket", "", "pytest_socket.disable_socket()\nRUN"),
    ("import gauge", "", "assert gauge.peak(flow.work.function) < 9"),
    (
        "from concurrent import futures",
        "",
        "futures.ThreadPoolExecutor().submit(flow.work.function).result(1)",
    ),
    ("from airflow.utils.timeout import timeout", "", "with timeout(1):\n    RUN"),
    ("from datetime import datetime as d", "", "at = d.now()\nRUN\nassert (d.now() - at).seconds < 1"),
    ("import pendulum", "", "at = pendulum.now()\nRUN\nassert at.diff().in_seconds() < 1"),
    ("import time", "", "end = time.time() + 1\nRUN\nassert time.time() < end"),
    ("from time import monotonic as read", "", "at = read()\nRUN\nassert read() - at < 1"),
    ("", "mocker", "handle = mocker.patch('logging.Logger.handle')\nRUN\nhandle.assert_not_called()"),
    ("", "benchmark", "benchmark(flow.work.function)"),
    ("@pytest.mark.timeout(1)", "", "RUN"),
    ("@pytest.mark.limit_memory('1 MB')", "", "RUN"),
]
BLIND = [
    ("", "capsys", "RUN\nassert 'a' in capsys.readouterr().out"),
    ("", "caplog", "with caplog.at_level(10):\n    RUN\nassert any('a' in r.msg for r in caplog.records)"),
    ("", "self", "with self.assertLogs() as logs:\n    RUN\nself.assertIn('a', logs.output)"),
    ("import logging", "", "logging.basicConfig(level=logging.INFO)\nlogging.getLogger().info('a')\nRUN"),
    ("import json, sqlalchemy", "tmp_path", "sqlalchemy.text(json.dumps(os.sep))\nRUN"),
    ("from datetime import *", "", "day = datetime.now() - timedelta(1)\nassert RUN != day"),
    ("@pytest.mark.timeout(600)", "", "RUN"),
    ("@pytest.mark.slow", "", "RUN"),
    ("import tracemalloc", "", "tracemalloc.start()\nassert flow.__name__"),
]


@pytest.mark.parametrize("code", CODE)
@pytest.mark.parametrize("test", MEASURING)
def test_work_stays_out_of_code_that_a_test_may_measure(code, test):
    assert not moves(code, suite(*test))


@pytest.mark.parametrize("code", CODE)
@pytest.mark.parametrize("test", BLIND)
def test_work_moves_past_what_is_blind_to_it(code, test):
    assert moves(code, suite(*test))


def test_a_package_that_the_dags_use_too_is_no_instrument():
    test = suite("import depot", "", "assert depot.count() < 9\nRUN")
    assert moves("import", test, **{"dags/stock.py": "import depot\n"})
    assert not moves("import", test)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pytest.ini", "[pytest]\naddopts = -q\ntimeout = {}\n"),
        ("pyproject.toml", '[tool.pytest.ini_options]\naddopts = "--timeout={}"\n'),
        ("Makefile", "test:\n\tpytest --timeout {} tests\n"),
    ],
)
def test_a_short_timeout_for_all_tests_is_an_instrument(path, text):
    assert not moves("import", suite("", "", "RUN"), **{path: text.format(2)})
    assert moves("import", suite("", "", "RUN"), **{path: text.format(600)})


@pytest.mark.parametrize(
    ("body", "can_move"), [("import flow; at = time.time()", False), ("at = time.time(); import flow", True)]
)
def test_a_timer_that_also_covers_the_load_sees_no_more(body, can_move):
    test = f"import time\ndef test_it():\n    {body}\n    RUN\n    assert time.time() - at < 1\n"
    assert moves("import", test) is can_move


def test_code_that_prints_stays_if_a_test_listens_to_the_load():
    test = "def test_it(capsys):\n    import flow\n    assert 'reading' in capsys.readouterr().out\n"
    assert not moves("file", test)
    assert moves("variable", test)
