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
