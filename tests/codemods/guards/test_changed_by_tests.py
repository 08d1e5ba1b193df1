"""Code does not move if a test may show it another world at its new time than at its old one."""

import textwrap

import pytest

from tests.support.one_task import outcome

HOOK = """from airflow.hooks.base import BaseHook
class DepotHook(BaseHook):
    def __init__(self):
        self.host = self.get_connection("depot").host
    def count(self):
        return 1
"""
OPERATOR = """import depot
from airflow.models import BaseOperator
class Count(BaseOperator):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.hook = depot.DepotHook()
    def execute(self, context):
        self.hook.count()
Count(task_id="count")"""
#: The top of a DAG file, and the body of its task.
CODE = {
    "variable": ("IT = Variable.get('zone')", "print(IT.upper())"),
    "connection": (
        "from airflow.hooks.base import BaseHook\nIT = BaseHook.get_connection('a')",
        "print(IT.host)",
    ),
    "request": ("import requests\nIT = requests.get('https://example.org').json()", "print(IT)"),
    "command": ("import subprocess\nIT = subprocess.check_output(['git', 'rev-parse', 'HEAD'])", "print(IT)"),
    "file": ("import json\nIT = json.load(open('rates.json'))", "print(IT)"),
    "setting": ("import os\nIT = Variable.get(os.environ['STAGE'])", "print(IT.upper())"),
    "hook": (OPERATOR, "pass"),
    "import": ("import docker", "docker.from_env()"),
}
HEAD = "import os, pytest\nfrom unittest.mock import patch\nfrom airflow.models import Connection, DagBag\n"
RUN = "flow.work.function()"


def moves(code, test, conftest="", **others):
    files = {"dags/depot.py": HOOK, "tests/test_flow.py": HEAD + test, "tests/conftest.py": HEAD + conftest}
    files |= {f"tests/{name}.py": HEAD + text for name, text in others.items()}
    return "dags/flow.py" in outcome(*CODE[code], files).changes


def around_the_run(change, takes=""):
    return f"import flow\ndef test_it({takes}):\n{textwrap.indent(change, '    ')}\n    {RUN}\n"


def around_the_load(change, top=""):
    return f"{top}\nwith {change}:\n    import flow\ndef test_it():\n    {RUN}\n"


PATCHES = [
    ("variable", "patch.dict(os.environ, {'A': 'b'}, clear=True)"),
    ("variable", "patch.dict('os.environ', AIRFLOW__SECRETS__BACKEND='a')"),
    ("variable", "patch('airflow.configuration.ensure_secrets_loaded')"),
    ("connection", "patch.object(Connection, 'get_connection_from_secrets')"),
    ("request", "patch('requests.get')"),
    ("variable", "patch('os.environ.get')"),
    ("connection", "patch('json.loads')"),
    ("import", "patch.dict('sys.modules', {'acme': None})"),
    ("request", "patch('flow.requests.get')"),
    ("request", "patch('requests.Session.send')"),
    ("request", "patch('urllib3.PoolManager')"),
    ("request", "patch('socket.socket')"),
    ("request", "patch(input())"),
    ("command", "patch('subprocess.Popen')"),
    ("command", "patch.dict(os.environ, PATH='bin')"),
    ("file", "patch('builtins.open')"),
    ("file", "patch('flow.open', create=True)"),
    ("file", "patch('json.loads')"),
    ("setting", "patch.dict(os.environ, STAGE='dev')"),
    ("hook", "patch('depot.DepotHook')"),
    ("hook", "patch('depot.DepotHook.__init__')"),
    ("hook", "patch.object(Connection, 'get_connection_from_secrets')"),
    ("import", "patch('requests.Session')"),
]
UNRELATED = [
    ("variable", "patch.dict(os.environ, STAGE='dev')"),
    ("variable", "patch('requests.get')"),
    ("variable", "patch('builtins.open')"),
    ("variable", "patch.object(Connection, 'get_uri')"),
    ("variable", "patch('airflow.providers.amazon.aws.hooks.s3.S3Hook.load_string')"),
    ("variable", "patch('airflow.utils.email.send_email')"),
    ("request", "patch('time.sleep')"),
    ("request", "patch('boto3.client')"),
    ("request", "patch('subprocess.Popen')"),
    ("request", "patch('depot.DepotHook')"),
    ("file", "patch('requests.get')"),
    ("setting", "patch.dict(os.environ, OTHER='dev')"),
    ("hook", "patch('depot.DepotHook.count')"),
    ("import", "patch('docker.from_env')"),
    ("import", "patch('requests.post')"),
    ("import", "patch('numpy.random.default_rng')"),
]


@pytest.mark.parametrize(("code", "change"), PATCHES)
def test_a_patch_for_only_one_of_the_two_times_stops_it(code, change):
    assert not moves(code, around_the_load(change))
    assert not moves(code, around_the_run(f"{change}.start()"))


@pytest.mark.parametrize(("code", "change"), UNRELATED)
def test_a_patch_of_something_else_does_not(code, change):
    assert moves(code, around_the_run(f"{change}.start()"))


@pytest.mark.parametrize(("code", "change"), PATCHES[:3] + PATCHES[4:5] + PATCHES[-1:])
def test_nor_does_one_for_the_whole_run_or_a_suite_that_only_loads(code, change):
    assert moves(code, around_the_run("pass"), f"{change}.start()")
    assert moves(code, f"def test_it():\n    with {change}:\n        assert not DagBag().import_errors\n")


@pytest.mark.parametrize(
    ("code", "test"),
    [
        ("request", around_the_load("requests_mock.Mocker()", "import requests_mock")),
        ("request", around_the_run("pass", "requests_mock")),
        ("request", around_the_run("import requests\nrequests.get = print")),
        ("request", around_the_run("import requests\nsetattr(requests, 'get', print)")),
        ("request", f"import flow\n@pytest.mark.vcr\ndef test_it():\n    {RUN}\n"),
        ("request", f"import flow, responses\n@responses.activate\ndef test_it():\n    {RUN}\n"),
        ("variable", around_the_load("acme.fake_settings()", "import acme")),
        ("variable", around_the_run("pass", "acme_settings")),
        ("variable", around_the_run("os.environ.clear()")),
        ("file", around_the_run("monkeypatch.chdir('/')", "monkeypatch")),
        ("variable", around_the_run("from airflow.models import Variable\nVariable.delete('zone')")),
        ("connection", around_the_run("from airflow.utils import db\ndb.merge_conn(Connection('a'))")),
        ("connection", around_the_run("SESSION.query(Connection).delete()")),
        ("variable", around_the_run("from airflow.utils import db\ndb.resetdb()")),
        ("connection", around_the_run("from airflow.utils import db\ndb.resetdb()")),
        ("file", around_the_run("os.chdir('/')")),
        ("file", around_the_run("os.remove('rates.json')")),
        ("setting", around_the_run("monkeypatch.delenv('STAGE')", "monkeypatch")),
    ],
)
def test_other_ways_to_change_the_world(code, test):
    assert not moves(code, test)


@pytest.mark.parametrize(
    "test",
    [
        around_the_run("pass", "requests_mock"),
        around_the_run("monkeypatch.chdir(tmp_path)", "monkeypatch, tmp_path"),
        f"import flow\n@pytest.mark.parametrize('a, b', [])\ndef test_it(a, b):\n    {RUN}\n",
        f"import flow\n@patch('time.sleep')\ndef test_it(sleep):\n    {RUN}\n",
        around_the_run("from airflow.utils import db\ndb.initdb()"),
        "class Checker:\n    def test_field(self, path): ...\n" + around_the_run("pass"),
        "@pytest.fixture\ndef own():\n    def make(name): ...\n" + around_the_run("pass", "own"),
    ],
)
def test_what_a_look_up_does_not_notice(test):
    assert moves("variable", test)


def test_a_module_stays_as_the_first_test_loaded_it():
    loads = "with patch('requests.get'):\n    import flow\ndef test_it():\n    assert flow\n"
    assert moves("request", loads)
    assert not moves("request", loads, test_more=around_the_run("pass"))


EU, US = (f"os.environ['AIRFLOW_VAR_ZONE'] = '{zone}'\n" for zone in ("eu", "us"))
UNLESS_SET = "os.environ.setdefault('AIRFLOW_VAR_ZONE', 'us')\n"
FAKE = "import sys\nsys.modules['docker'] = object()\n"


@pytest.mark.parametrize(
    ("code", "conftest", "own", "other", "is_moved"),
    [
        ("variable", "", EU, US, False),
        ("variable", EU, "", US, False),
        ("variable", US, EU, US, False),
        ("variable", "", "", UNLESS_SET, False),
        ("variable", EU, "import flow\n" + US, "", False),
        ("variable", EU, "", "from airflow.models import Variable\nVariable.set('zone', 'us')\n", False),
        (
            "variable",
            "",
            "Z = 'eu'\n" + EU.replace("'eu'", "Z"),
            "Z = 'us'\n" + US.replace("'us'", "Z"),
            False,
        ),
        ("variable", "", EU, EU, True),
        ("variable", US, EU, "", True),
        ("variable", "", EU, UNLESS_SET, True),
        ("variable", "", EU, US.replace("ZONE", "LANE"), True),
        ("file", "", "", "os.chdir('tests')\n", False),
        ("file", "os.chdir('tests')\n", "", "", True),
        ("request", "", "", "patch('requests.get').start()\n", False),
        ("import", "", FAKE, FAKE, False),
        ("import", "", FAKE, "import sys\nsys.modules.setdefault('docker', object())\n", True),
    ],
)
def test_the_top_of_a_later_test_file_sets_things_up_for_all(code, conftest, own, other, is_moved):
    later = f"{other}def test_more():\n    pass\n"
    assert moves(code, own + around_the_run("pass"), conftest, test_more=later) is is_moved


def test_a_package_that_the_test_has_imported_outlasts_a_patch_of_the_module_table():
    assert moves("import", "import docker\n" + around_the_run("patch.dict('sys.modules', acme=None).start()"))


@pytest.mark.parametrize(("end", "is_moved"), [("", True), ("def pytest_runtest_call(): it.stop()", False)])
def test_a_patch_of_the_module_table_drops_nothing_until_it_ends(end, is_moved):
    conftest = f"it = patch.dict('sys.modules', acme=None)\nit.start()\n{end}\n"
    assert moves("import", around_the_run("pass"), conftest) is is_moved


def test_a_test_may_expect_the_call_on_import():
    test = "def test_it():\n    with patch('requests.get') as get:\n        import flow\n"
    assert not moves("request", f"{test}    get.assert_called()\n")


def test_a_conftest_may_undo_its_patch():
    conftest = "patch('requests.get').start()\nimport flow\npatch.stopall()\n"
    assert not moves("request", around_the_run("pass"), conftest)


def test_the_patch_may_come_from_a_module_outside_the_suite():
    files = {
        "tools/fakes.py": "from unittest import mock\ndef cut():\n    return mock.patch('requests.get')\n",
        "tests/test_flow.py": around_the_load("cut()", "from tools.fakes import cut"),
    }
    assert not outcome(*CODE["request"], files).changes


@pytest.mark.parametrize(
    ("check", "is_removed"),
    [
        ("for name in ['ZONE']:\n        assert name in dir(flow)", False),
        ("for name in open('names'):\n        assert hasattr(flow, name)", False),
        ("assert len([name for name in vars(flow) if name.isupper()]) == 1", False),
        ("def has(it):\n        return sorted(it.__dict__)\n    assert has(flow) == WANTED", False),
        ("assert 'work' in dir(flow)", True),
        ("from airflow import DAG\n    assert any(isinstance(it, DAG) for it in vars(flow).values())", True),
    ],
)
def test_a_test_may_list_the_names_of_a_module(check, is_removed):
    test = {"tests/test_flow.py": f"import flow\ndef test_it():\n    {check}\n"}
    assert bool(outcome("ZONE = Variable.get('zone')", "pass", test).changes) is is_removed


@pytest.mark.parametrize(("target", "is_sorted"), [("os.listdir", False), ("time.sleep", True)])
def test_a_test_may_fake_the_order_of_a_listing(target, is_sorted):
    flow = (
        "import os\nfrom airflow import DAG\nfrom airflow.operators.bash import BashOperator\n"
        "def names():\n    return os.listdir('sql')\n"
        "with DAG('flow'):\n    BashOperator(task_id='run', bash_command=' '.join(names()))\n"
    )
    test = f"{HEAD}import flow\n@patch('{target}')\ndef test_it(fake):\n    assert flow.names()\n"
    assert bool(outcome("", "pass", {"dags/flow.py": flow, "tests/test_flow.py": test}).changes) is is_sorted
