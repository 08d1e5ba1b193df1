"""Which files go into `.airflowignore`, and which modules the DAG processor is then asked to hold."""

import pytest

from dagfix_codemods.settings import Settings, Version
from tests.support import golden
from tests.support.airflow_envs import MAJORS, airflow_python
from tests.support.processor import Deployment

WORDS = "# For Airflow DAGs.\n"
HTTP = "from airflow.providers.http.operators.http import HttpOperator\n"
PING = f"{HTTP}def ping():\n    return HttpOperator(task_id='ping')\n"
RULES = frozenset({"parsed-helper", "missing-pre-import"})


def flow(top="", body="pass"):
    return f"from airflow import DAG\n{top}\nwith DAG('flow', schedule=None):\n    {body}\n"


def changes(files, major=3, minor=None, **settings):
    files = {"dags/flow.py": flow(body="lambda: __import__('os')"), **files}
    return golden.fix(files, Settings(airflow=(Version(major, minor),), rules=RULES, **settings)).changes


IN_A_TASK = {"dags/flow.py": flow("def work():\n    import helper")}
STAYS = {
    "calls-an-unknown-package": "import factory\nfactory.build()",
    "takes-a-name-that-may-be-a-dag": "from company.pipelines import nightly",
    "takes-every-name": "from company.pipelines import *",
    "runs-text": "exec(open('a').read())",
    "builds-it-under-another-name": "from airflow import DAG as Plan\nplan = Plan('a')",
    "builds-it-in-a-default": "from airflow import DAG as Plan\ndef f(plan=Plan('a')):\n    pass",
    "builds-it-unless-main": "import airflow\nif __name__ == '__main__': pass\nelse: a = airflow.DAG('a')",
    **{
        f"reads-a-property-by-{name}": "import airflow, operator\nclass Plan:\n    @property\n"
        f"    def made(self):\n        return airflow.DAG('a')\nplan = {read}"
        for name, read in {
            "getattr": "getattr(Plan(), 'made')",
            "attrgetter": "operator.attrgetter('made')(Plan())",
        }.items()
    },
    "imports-a-dag-file": "from flow import *",
    "has-an-asset": "from airflow.sdk import asset\n@asset(schedule=None)\ndef fares():\n    pass",
    "has-an-uncalled-dag": "from airflow.sdk import dag\n@dag\ndef fares():\n    pass",
    "is-decorated-by-an-unknown-package": "import flows\n@flows.pipeline\ndef fares():\n    pass",
    "writes-dag-files": "open('made.py', 'w').write('a')",
    "logs-to-a-file": "import logging\nlogging.basicConfig(filename='a.log')",
    "has-a-file-handler": "import logging\nlogging.basicConfig(handlers=[logging.FileHandler('a.log')])",
    "configures-logging-from-data": "import logging.config\nlogging.config.fileConfig('a.ini')",
    "writes-an-env-file": "import dotenv\ndotenv.set_key('.env', 'a', 'b')",
    "sets-a-variable": "from airflow.models import Variable\nVariable.set('a', 'b')",
    "does-not-parse": "def",
}


@pytest.mark.parametrize("text", STAYS.values(), ids=STAYS)
def test_a_file_that_may_give_something_stays(text):
    assert changes({"dags/helper.py": f"{WORDS}{text}\n", **IN_A_TASK}) == {}


@pytest.mark.parametrize(
    "text",
    [
        "import logging, sys\nsys.path.append('a')\nlogging.basicConfig()",
        "from airflow import DAG\ndef make(name):\n    return DAG(name)",
        "from company.client import Client\ndef get():\n    return Client()",
        "from airflow.sdk import Variable, task\nZONE = Variable.get('a')\n@task\ndef work():\n    pass",
    ],
)
def test_a_file_that_only_defines_names_goes(text):
    assert changes({"dags/helper.py": f"{WORDS}{text}\n", **IN_A_TASK})["dags/.airflowignore"].endswith(
        "\n/helper.py\n"
    )


def test_an_effect_that_a_dag_file_repeats_is_not_lost():
    files = {"dags/helper.py": f"{WORDS}import os\nos.makedirs('a')\n"}
    assert changes(files | IN_A_TASK) == {}
    assert list(changes(files | {"dags/flow.py": flow("import helper")})) == ["dags/.airflowignore"]


def test_a_dag_that_is_commented_out_stays():
    assert changes({"dags/old.py": "from airflow import DAG\n# with DAG('old'): ...\n"}) == {}


@pytest.mark.parametrize(
    ("major", "syntax", "line"),
    [
        (2, "", r"^lib/a-b\.py$"),
        (3, "", "/lib/a-b.py"),
        (2, "glob", "/lib/a-b.py"),
        (3, "regexp", r"^lib/a-b\.py$"),
    ],
)
def test_the_line_is_in_the_syntax_that_airflow_reads(major, syntax, line):
    config = {("core", "dag_ignore_file_syntax"): syntax}
    written = changes({"dags/lib/a-b.py": WORDS}, major, airflow_config=config)["dags/.airflowignore"]
    assert written.splitlines()[1:] == [line]


def test_no_line_is_written_that_could_hide_another_file():
    assert changes({"dags/a.py": WORDS, "dags/team/a.py": flow().replace("'flow'", "'a'")}) == {}
    assert changes({"dags/a #1.py": WORDS}) == {}


def test_a_line_holds_wherever_a_dag_folder_that_is_only_guessed_starts():
    files = {"shop/flow.py": flow(), "shop/lib/a.py": WORDS}
    written = golden.fix(files, Settings(rules=RULES)).changes
    assert written["shop/.airflowignore"].splitlines()[1:] == [r"(^|/)lib/a\.py$", "/lib/a.py"]
    assert golden.fix(files | written, Settings(rules=RULES)).findings == []


def test_an_ignore_file_keeps_its_form():
    written = changes({"dags/a.py": WORDS, "dags/.airflowignore": "old\r\nnew"})["dags/.airflowignore"]
    assert written.startswith("old\r\nnew\r\n\r\n# ") and written.endswith(".\r\n/a.py")


def test_a_file_stays_if_other_parses_need_what_its_provider_loads():
    files = {
        "dags/helper.py": f"{WORDS}from airflow.providers.google.cloud.hooks.bigquery import BigQueryHook\n"
    }
    assert list(changes(files)) == ["dags/.airflowignore"]
    files["dags/flow.py"] = flow("import pandas")
    assert changes(files) == {}
    assert changes(files | {"dags/other.py": files["dags/helper.py"]})["dags/.airflowignore"].endswith(
        ".\n/other.py\n"
    )


def test_a_pre_import_that_is_kept_stays_below_the_set_up():
    files = {
        "dags/a.py": f"{WORDS}import os\nos.environ['A'] = 'b'\n{PING}",
        "dags/flow.py": flow("import a"),
    }
    assert "operators.http  # noqa: F401  # isort: skip\n" in changes(files)["dags/flow.py"]


def test_a_pre_import_ahead_of_the_set_up_is_unsafe():
    files = {"dags/a.py": f"import os\nos.environ['A'] = 'b'\n{PING}", "dags/flow.py": flow("import a")}
    assert (list(changes(files)), list(changes(files, unsafe_fixes=True))) == ([], ["dags/flow.py"])


SET_UP = "import os\nos.environ['A'] = 'b'\n"


@pytest.mark.parametrize(
    ("helper", "top", "is_safe"),
    [
        (PING + SET_UP, "import a", True),
        (PING, f"import a\n{SET_UP}", True),
        (PING, f"{SET_UP}import a", False),
        (PING, "import b\nimport a", False),
        (f"{PING}import b\n", "import b\nimport a", False),
        (PING, "import os\ndef set_up():\n    os.environ['A'] = 'b'\nset_up()\nimport a", False),
    ],
)
def test_a_set_up_that_comes_after_the_import_anyway_is_no_obstacle(helper, top, is_safe):
    files = {"dags/a.py": helper, "dags/b.py": SET_UP, "dags/flow.py": flow(top)}
    assert bool(changes(files)) is is_safe
    assert changes(files, unsafe_fixes=True)


@pytest.mark.parametrize(("count", "lines"), [(1, 0), (9, 1)])
def test_a_light_pre_import_is_kept_if_many_parses_need_it(count, lines):
    files = {f"dags/flow{n}.py": flow("import steps") for n in range(count)}
    written = changes(files | {"dags/steps.py": f"{WORDS}from airflow.operators.bash import BashOperator\n"})
    assert "".join(written.values()).count("import airflow.operators.bash") == lines
    assert "dags/.airflowignore" in written


def test_several_helpers_need_one_line():
    files = {"dags/a.py": PING, "dags/b.py": PING, "dags/flow.py": flow("import a, b", "a.ping(), b.ping()")}
    assert changes(files)["dags/flow.py"].count("import airflow.providers") == 1


@pytest.mark.parametrize(
    ("helper", "top"),
    [
        (f"try:\n    {HTTP}except ImportError:\n    pass\n", "import probes"),
        (PING, "try:\n    import probes\nexcept ImportError:\n    pass"),
        (f"import os\nos.environ['A'] = 'b'\n{PING}", "import probes"),
        (PING, "import probes\nairflow = 'a'"),
    ],
)
def test_no_pre_import_is_added_that_could_change_the_parse(helper, top):
    assert changes({"dags/probes.py": helper, "dags/flow.py": flow(top)}) == {}


@pytest.mark.parametrize("major", MAJORS)
def test_the_real_processor_parses_only_the_dag_file_and_loads_no_package_for_it(major, tmp_path):
    files = {
        "dags/flow.py": flow(
            "from lib.fares import mean\nfrom probes import ping\ndef work():\n    mean()", "ping()"
        ),
        "dags/lib/fares.py": f"{WORDS}import pandas\nclass Fares(pandas.Series):\n    pass\nmean = Fares\n",
        "dags/probes.py": WORDS + PING,
    }
    for path, text in (files | golden.fix(files, Settings(airflow=(Version(major),))).changes).items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    with Deployment(airflow_python(major), tmp_path / "dags").installed() as airflow:
        result = airflow.sweep(1)
    assert {path: parse.dags for path, parse in result.files.items()} == {"flow.py": ["flow"]}
    assert "aiohttp" in result.held
    assert {"aiohttp", "pandas"}.isdisjoint(result.files["flow.py"].modules)


def late_loaders(count, top="from airflow.sdk import task\n@task\ndef work():\n    pass", body="work()"):
    return {f"dags/flow{n}.py": flow(top, body).replace("'flow'", f"'flow{n}'") for n in range(count)}


def test_the_standard_provider_is_named_once_where_several_files_load_it_late():
    old_path = late_loaders(5, "from airflow.operators.python import PythonOperator", "pass")
    [text] = changes(old_path).values()
    assert text.count("import airflow.providers.standard.operators.python") == 1
    assert changes(late_loaders(1)) == changes(old_path, major=2) == {}


@pytest.mark.parametrize("decorator", ["task", "task.branch"])
def test_the_real_processor_then_holds_the_standard_provider(decorator, tmp_path):
    files = late_loaders(3, f"from airflow.sdk import task\n@{decorator}\ndef work():\n    pass")
    files |= changes(files)
    assert changes(files) == {}
    (tmp_path / "dags").mkdir()
    for path, text in files.items():
        (tmp_path / path).write_text(text)
    with Deployment(airflow_python(3), tmp_path / "dags").installed() as airflow:
        parses = airflow.sweep(2).files.values()
    assert [len(parse.dags) for parse in parses] == [1] * 3
    assert not [name for parse in parses for name in parse.modules if name.endswith("operators.python")]


def test_the_real_processor_holds_the_base_of_sensors_once_many_files_load_it(tmp_path):
    files = late_loaders(25, "", "pass")
    assert changes(files) == changes(late_loaders(20, "", "pass"), major=2) == {}
    assert changes(files | {"dags/waits.py": flow("import airflow.sensors.bash", "pass")}, major=2) == {}
    [(path, text)] = changes(files, major=2).items()
    assert changes(files | {path: text}, major=2) == {}
    (tmp_path / "dags").mkdir()
    (tmp_path / "dags/other.py").write_text(files["dags/flow1.py"])
    for major, host, is_loaded in (
        (2, text.replace("import airflow.sensors.base", ""), True),
        (2, text, False),
        (3, text, False),
    ):
        (tmp_path / path).write_text(host)
        with Deployment(airflow_python(major), tmp_path / "dags").installed() as airflow:
            parses = airflow.sweep(2).files
        assert [len(parse.dags) for parse in parses.values()] == [1, 1]
        assert ("airflow.sensors.base" in parses["other.py"].modules) is is_loaded


def test_the_real_processor_holds_the_provider_of_an_old_path_only_once_it_is_named(tmp_path):
    text = flow("from airflow.sensors.http_sensor import HttpSensor", "HttpSensor(task_id='a', endpoint='b')")
    (tmp_path / "dags").mkdir()
    for version, is_loaded in (
        (text, True),
        (changes({"dags/flow.py": text}, major=2, minor=11)["dags/flow.py"], False),
    ):
        (tmp_path / "dags/flow.py").write_text(version)
        with Deployment(airflow_python(2), tmp_path / "dags").installed() as airflow:
            [parse] = airflow.sweep(1).files.values()
        assert (parse.dags, "aiohttp" in parse.modules) == (["flow"], is_loaded)


@pytest.mark.parametrize(
    ("check", "is_added"),
    [
        ("assert file.suffix in ('.py', '.sql')", False),
        ("if file.suffix == '.py':\n            assert file.stem.islower()", True),
    ],
)
def test_no_ignore_file_is_added_where_a_test_allows_only_some_endings(check, is_added):
    test = f"import pathlib\ndef test():\n    for file in pathlib.Path('dags').iterdir():\n        {check}\n"
    files = {**IN_A_TASK, "dags/helper.py": WORDS, "tests/test_files.py": test}
    assert ("dags/.airflowignore" in changes(files)) == is_added
