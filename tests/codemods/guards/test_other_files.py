"""A name stays in place while a test, a plugin, a script or a notebook relies on it."""

import pytest

from tests.support.one_task import (
    SETTINGS,
    TAKES_IT,
    ZONE,
    causes,
    outcome,
)


@pytest.mark.parametrize(
    "test",
    [
        '@mock.patch.multiple("dags.flow", ZONE="a")\ndef test_it(): ...',
        "def test_it(flow):\n    flow.ZONE = 'a'",
        'with mock.patch("airflow.models.Variable.get"):\n    from dags.flow import work',
    ],
)
def test_a_test_of_the_project_relies_on_it(test):
    result = outcome(ZONE, "return ZONE", {"tests/test_flow.py": f"from unittest import mock\n{test}\n"})
    assert (result.changes, causes(result)) == ({}, {"patched"})


SERVICE = "from airflow.listeners import hookimpl\nfrom airflow.timetables.base import Timetable\n" + TAKES_IT

#: The top of the DAG file, its task's body, and another file that decides the matter.
BY_ANOTHER_FILE = {
    "timetable": (
        "from settings import OWNER",
        "pass",
        {"plugins/days.py": f"{SERVICE}\nclass Days(Timetable):\n    def run(self):\n        log(ZONE)"},
    ),
    "listener": (
        "from settings import OWNER",
        "pass",
        {"plugins/alerts.py": f"{SERVICE}\n@hookimpl\ndef on_dag_run_failed():\n    log(ZONE)"},
    ),
    "notebook": (TAKES_IT, "return ZONE", {"report.ipynb": '{"source": ["from settings import ZONE\\n"]}'}),
    "shell-script": (
        TAKES_IT,
        "return ZONE",
        {"run.sh": "python <<END\nimport settings\nsettings.ZONE\nEND"},
    ),
}


@pytest.mark.parametrize("name", BY_ANOTHER_FILE)
def test_another_file_keeps_a_setting_in_place(name):
    top, body, other = BY_ANOTHER_FILE[name]
    assert "dags/settings.py" in outcome(top, body, {"dags/settings.py": SETTINGS}).changes
    assert outcome(top, body, {"dags/settings.py": SETTINGS, **other}).changes == {}


def test_a_notebook_that_imports_another_package_s_module_keeps_nothing():
    notebook = {"a.ipynb": '["from sklearn.settings import ZONE"]', "dags/settings.py": SETTINGS}
    assert outcome(TAKES_IT, "return ZONE", notebook).changes


@pytest.mark.parametrize(("loader", "is_ignored"), [("json", True), ("pickle", False)])
def test_a_pickle_may_hold_a_dag(loader, is_ignored):
    helper = f"# An Airflow DAG\nimport {loader}\nLOADED = {loader}.loads(b'1')\n"
    changes = outcome("", "pass", {"dags/stored.py": helper}, rules=frozenset({"parsed-helper"})).changes
    assert ("dags/.airflowignore" in changes) == is_ignored


@pytest.mark.parametrize(("parameter", "is_frozen"), [("other", True), ("email", False)])
def test_default_args_fill_a_tasks_parameter(parameter, is_frozen):
    top = f"@task\ndef send({parameter}=None):\n    pass\n"
    top += "with DAG('b', default_args={'email': ['a@example.org', 'b@example.org']}):\n    send()"
    assert bool(outcome(top, "pass").changes) == is_frozen


@pytest.mark.parametrize(
    ("place", "imported", "deployment", "is_seen"),
    [
        ("src/kit/settings.py", "app.kit.settings", {}, True),
        ("src/kit/settings.py", "dags.app.kit.settings", {}, True),
        ("src/settings.py", "app.settings", {"Dockerfile": "COPY src /opt/airflow/dags/app\n"}, True),
        ("src/settings.py", "app.settings", {"compose.yaml": "- ./src:/opt/airflow/dags/app:ro\n"}, True),
        ("src/settings.py", "app.settings", {"Dockerfile": "COPY src /opt/airflow/dags/other\n"}, False),
        ("src/kit/settings.py", "pandas.kit.settings", {}, False),
    ],
)
def test_a_folder_may_be_deployed_under_another_name(place, imported, deployment, is_seen):
    other = f"from airflow import DAG\nfrom {imported} import ZONE\ndag = DAG('other', tags=[ZONE])\n"
    files = {place: SETTINGS, "dags/other.py": other, **deployment}
    result = outcome("from settings import OWNER", "pass", files, rules=frozenset({"top-level-variable"}))
    assert ("zone" in result.changes.get(place, SETTINGS)) is is_seen


def leaves_settings(top, others=None, settings=SETTINGS):
    top = f"import os, vendor\nfrom airflow.operators.bash import BashOperator\n{TAKES_IT}\n{top}"
    result = outcome(top, "return ZONE", {"dags/settings.py": settings, **(others or {})})
    assert not result.problems
    return "dags/settings.py" in result.changes


@pytest.mark.parametrize(
    ("command", "is_fixed"),
    [
        ('f"""{os.sep} - <<END\nimport settings as s\nprint(s.ZONE)\nEND"""', False),
        ("\"python -c 'import os,settings; print(settings.ZONE)'\"", False),
        ("\"python -c 'from settings import ZONE'\"", False),
        ("\"python -c 'from settings import *; print(ZONE)'\"", False),
        (r'"\n".join(["python <<END", "import settings as s", "print(s.ZONE)", "END"])', False),
        (r'"python <<END\nimport settings as s\nprint(s.ZONE)\nEND"', False),
        ('"python -c \'from %s import ZONE\'" % "settings"', False),
        ("f\"python -c 'import {vendor.NAME} as s; print(s.ZONE)'\"", False),
        ('"""python -c "print(__import__(\'settings\').ZONE)" """', False),
        ("\"python -c 'import settings as s; print(s.OWNER)'\"", True),
        ("\"python -c 'from vendor.settings import ZONE'\"", True),
    ],
)
def test_a_command_may_hold_python_that_takes_the_name(command, is_fixed):
    assert leaves_settings(f"BashOperator(task_id='a', bash_command={command})") is is_fixed


@pytest.mark.parametrize(
    ("path", "is_fixed"),
    [("Makefile", False), ("dags/run.j2", False), ("dags/a.json", False), ("a.md", True)],
)
def test_any_file_but_prose_may_hold_such_a_command(path, is_fixed):
    assert leaves_settings("", {path: "python -c 'import settings as s; print(s.ZONE)'"}) is is_fixed


def test_an_import_in_a_docstring_takes_nothing():
    assert leaves_settings("", settings=f'"""Say `from settings import ZONE`."""\n{SETTINGS}')


@pytest.mark.parametrize(
    ("code", "is_fixed"),
    [
        ("vendor.Config().from_object('settings')", False),
        ("app.config.from_object('dags.settings')", False),
        ("vendor.App(include=['settings'])", False),
        ("for name in ('base', 'settings'): vendor.load(name)", False),
        ("vendor.load(os.getenv('CONF', 'settings'))", False),
        ("def load(name): vendor.load(name)\n    load('settings')", False),
        ("vendor.load(MODULE)", False),
        ("os.environ['DJANGO_SETTINGS_MODULE'] = 'settings'", False),
        ("os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'settings')", False),
        ("vendor.load('other')", True),
        ("vendor.load(app['settings'], app.get('settings'))", True),
        ("print('settings', MODULE)", True),
        ("vendor.Step(task_id='settings')", True),
        ("app.xcom_pull('settings')", True),
        ("vendor.load(os.path.join('settings', 'a'))", True),
    ],
)
def test_an_unknown_package_may_load_a_module_that_it_is_given_the_name_of(code, is_fixed):
    top = f"from names import MODULE\n@task\ndef other(app):\n    {code}\nother()"
    assert leaves_settings(top, {"dags/names.py": "MODULE = 'settings'\n"}) is is_fixed


@pytest.mark.parametrize(("key", "is_fixed"), [("ZONE", False), ("OTHER", True)])
def test_a_dag_file_s_name_counts_only_beside_one_of_its_globals(key, is_fixed):
    other = {"dags/other.py": f"import vendor\ndef read():\n    return vendor.load('flow')['{key}']\n"}
    assert bool(outcome(ZONE, "return ZONE", other).changes) is is_fixed


@pytest.mark.parametrize(("call", "is_fixed"), [("from_object", False), ("get_logger", True)])
def test_a_module_may_hand_on_its_own_name(call, is_fixed):
    own = f"{SETTINGS}def fill(config):\n    config.{call}(__name__)\n"
    assert leaves_settings("", settings=own) is is_fixed


@pytest.mark.parametrize("path", ["dags/steps.toml", "dags/steps.ini", "dags/steps.csv", "dags/steps.conf"])
@pytest.mark.parametrize(("field", "is_fixed"), [("email", False), ("owner", True)])
def test_a_data_file_may_hold_a_template_that_reads_the_email(path, field, is_fixed):
    top = "DAG('b', default_args={'email': ['a@example.org', 'b@example.org']})"
    steps = {path: f"notify = echo {{{{ task.{field} | join(' ') }}}}"}
    assert bool(outcome(top, "pass", steps, rules=frozenset({"mutable-default-args"})).changes) is is_fixed
