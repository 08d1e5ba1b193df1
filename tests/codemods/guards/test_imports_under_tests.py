"""An import stays where it is if a test of the project would see it run at another time."""

import textwrap

import pytest

from dagfix_codemods.settings import Settings
from tests.support import golden
from tests.support.one_task import outcome

HEAD = "import doctest, importlib, os, sys\nimport pytest\nfrom unittest.mock import Mock, patch\n"
USES_HELPER = "from report import Report", "return Report()"


def moves(top, body, others):
    return "dags/flow.py" in outcome(top, body, others).changes


def helper(top):
    head = "import os, pathlib\nimport pandas, pendulum\nfrom airflow.configuration import conf\n"
    return {"dags/report.py": f"{head}{top}\nclass Report(pandas.DataFrame): ...\ndef other(): ...\n"}


def suite(first):
    head = f"{HEAD}import freezegun, pandas, pendulum\nimport flow\n"
    return {"tests/test_flow.py": f"{head}def test(monkeypatch):\n    {first}\n    flow.work.function()\n"}


@pytest.mark.parametrize(
    ("top", "change"),
    [
        ("SQL = os.path.abspath('sql')", "monkeypatch.chdir('/')"),
        ("ROOT = pathlib.Path.cwd()", "os.chdir('/')"),
        ("OUT = pathlib.Path.home()", "monkeypatch.setenv('HOME', '/')"),
        ("NAME = conf.get('core', 'executor')", "monkeypatch.setenv('AIRFLOW__CORE__EXECUTOR', 'a')"),
        ("DAY = pendulum.now()", "freezegun.freeze_time('2021-03-04').start()"),
    ],
)
def test_a_helper_stays_if_a_test_changes_what_its_top_level_asks_for(top, change):
    assert not moves(*USES_HELPER, helper(top) | suite(change))
    assert moves(*USES_HELPER, helper(top) | suite("pass"))
    assert moves(*USES_HELPER, helper("") | suite(change))


def test_a_helper_moves_past_a_change_of_another_variable():
    assert moves(*USES_HELPER, helper("ZONE = os.getenv('ZONE')") | suite("monkeypatch.setenv('SHOP', 'a')"))


@pytest.mark.parametrize(
    ("top", "body", "change", "can_move"),
    [
        (*USES_HELPER, "patch('report.Report').start()", False),
        (*USES_HELPER, "patch('report.other').start()", True),
        ("import report", "return report.Report()", "patch('report.Report').start()", True),
        ("from pandas import concat", "return concat([])", "patch('pandas.concat').start()", False),
        ("from pandas import concat", "return concat([])", "monkeypatch.setattr(pandas, 'concat', 1)", False),
        ("from pandas import concat", "return concat([])", "patch('pandas.merge').start()", True),
        ("from pandas import Series", "return Series()", "patch('pandas.Series.sum').start()", True),
        ("import pandas", "return pandas.concat([])", "patch('pandas.concat').start()", True),
    ],
)
def test_a_moved_import_does_not_copy_a_mock(top, body, change, can_move):
    assert moves(top, body, helper("") | suite(change)) is can_move


STORE = "import boto3\ndef key():\n    return 'a'\ndef send():\n    boto3.client('s3').list_buckets()\n"
FAKED = "with patch.dict(sys.modules, boto3=Mock()):\n    import store\n"
FIXTURE = """@pytest.fixture
def faked(monkeypatch):
    monkeypatch.setitem(sys.modules, 'boto3', Mock())
    import store
    yield store
"""


def store_changes(**tests):
    files = {f"tests/{name}.py": f"{HEAD}{text}\n" for name, text in tests.items()}
    files |= {"dags/store.py": STORE, "dags/steps.py": "def run(steps, name):\n    getattr(steps, name)()\n"}
    return "dags/store.py" in outcome("from store import send", "send()", files).changes


@pytest.mark.parametrize(
    ("other", "can_move"),
    [
        ("def test():\n    import store\n    store.send()", False),
        ("def test():\n    import store\n    store.key()", True),
        ("import store\ndef test():\n    store.send()", True),
    ],
)
def test_a_fake_reaches_another_test_through_the_module_that_it_loaded(other, can_move):
    first = "def test(faked):\n    faked.key()"
    assert store_changes(conftest=FIXTURE, test_a=first, test_b=other) is can_move


@pytest.mark.parametrize(
    ("text", "can_move"),
    [
        (f"{FAKED}def test():\n    doctest.testmod(store)", False),
        (f"{FAKED}import steps\ndef test():\n    steps.run(store, os.getenv('STEP'))", False),
        (f"{FAKED}def test():\n    for each in [store]:\n        doctest.testmod(m=each)", False),
        (f"{FAKED}def check(it):\n    doctest.testmod(it)\ndef test():\n    check(store)", False),
        (f"{FIXTURE}def test(faked):\n    doctest.testmod(faked)", False),
        (f"{FIXTURE}def test(faked):\n    patch.object(faked, 'key').start()\n    faked.key()", True),
        (f"{FAKED}def test(monkeypatch):\n    monkeypatch.setattr(store, 'key', str)\n    store.key()", True),
    ],
)
def test_code_that_is_given_a_module_may_run_any_of_it(text, can_move):
    assert store_changes(test_store=text) is can_move


@pytest.mark.parametrize(
    ("listing", "check", "is_added"),
    [
        ("Path('dags').iterdir()", "'noqa' not in path.read_text()", False),
        ("Path('dags').rglob('*.py')", "'noqa' not in open(path).read()", False),
        ("Path('dags').rglob('*.py')", "path.name.islower()", True),
        ("Path('dags').rglob('*.sql')", "'noqa' not in path.read_text()", True),
        ("(Path.cwd() / 'plugins').rglob('*.py')", "'dag' not in path.read_text()", True),
    ],
)
def test_a_file_whose_text_a_test_checks_gains_no_pre_import(listing, check, is_added):
    lists = "from airflow.providers.amazon.aws.operators.s3 import S3ListOperator\n"
    lists += "S3ListOperator(task_id='a', bucket='b')\n"
    flow = "from airflow import DAG\nwith DAG('flow', schedule=None):\n" + textwrap.indent(lists, "    ")
    test = f"from pathlib import Path\ndef test():\n    for path in {listing}:\n"
    test += f"        assert {check}\n"
    files = {"dags/flow.py": flow, "plugins/menu.py": "", "tests/test_style.py": test}
    assert bool(golden.fix(files, Settings(rules=frozenset({"missing-pre-import"}))).changes) is is_added


@pytest.mark.parametrize(
    ("test", "is_moved"),
    [
        ("start = time.monotonic(); RUN; assert time.monotonic() - start < 1", False),
        ("start = time.time(); RUN; end = time.time(); assert end - start < 1", False),
        ("assert timeit.timeit(flow.work.function, number=1) < 1", False),
        ("start = time.time(); import flow; RUN; assert time.time() - start < 1", True),
        ("yesterday = time.time() - 86400; RUN", True),
    ],
)
@pytest.mark.parametrize("imports", ["import time, timeit\n", "import os, time, timeit\n"])
def test_an_import_stays_out_of_code_that_a_test_times(test, is_moved, imports):
    head = imports + "import flow\n" * ("import flow" not in test)
    others = {"tests/test_flow.py": f"{head}def test():\n    {test.replace('RUN', 'flow.work.function()')}\n"}
    assert moves("import pandas", "return pandas.Series([1]).size", others) == is_moved
