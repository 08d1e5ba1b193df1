"""Real Airflow 2 and 3, scanning the folder themselves, confirm each cause and its remedy."""

import json
from functools import cache
from typing import NamedTuple

import pytest

from tests.support.airflow_envs import airflow_python
from tests.support.command import dagfix, make
from tests.support.scan import scan

HEAD = "from airflow import DAG\nfrom airflow.operators.bash import BashOperator\n"
BLOCK = 'with DAG("sales", schedule=None):\n    BashOperator(task_id="a", bash_command="true")\n'
SALES = HEAD + BLOCK
OTHER = SALES.replace("sales", "other")
INDENTED = "".join(f"    {line}\n" for line in BLOCK.splitlines())
DECORATED = "from airflow.decorators import dag\n\n@dag(schedule=None)\ndef sales():\n    pass\n"
FACTORY = f"{HEAD}def make(name):\n" + INDENTED.replace('"sales"', "name")
BARE = f"{HEAD}def make(name):\n    return DAG(name, schedule=None)\n"
LOOP = f'{HEAD}for name in ("sales", "other"):\n    dag = DAG(name, schedule=None)\n'
FILE = "dags/sales.py"


class Case(NamedTuple):
    """DAG "sales" is missing from `files`, and there once `remedy` is laid over them."""

    files: dict
    remedy: dict
    says: str
    majors: tuple = (2, 3)
    env: tuple = ()


def in_file(broken, remedied, says, majors=(2, 3), **others):
    helpers = {f"dags/{name.replace('__', '/')}.py": text for name, text in others.items()}
    return Case({FILE: broken, **helpers}, {FILE: remedied}, says, majors)


def importing(broken, remedied, says, majors=(2, 3), **others):
    return in_file(f"{broken}\n{SALES}", f"{remedied}\n{SALES}", says, majors, **others)


def ignoring(content, says, majors=(2, 3), path=FILE):
    return Case({path: SALES, "dags/.airflowignore": content}, {"dags/.airflowignore": ""}, says, majors)


CASES = {
    "outside": Case(
        {"dags/other.py": OTHER, "jobs/sales.py": SALES},
        {"jobs/sales.py": "", FILE: SALES},
        "outside the DAG folder: Airflow scans dags/",
    ),
    "regexp": ignoring("ale\n", "ignored: the pattern `ale` in dags/.airflowignore", (2,)),
    "glob": ignoring("*.py\n", "ignored: the pattern `*.py` in dags/.airflowignore", (3,)),
    "folder": ignoring("# retired\r\nattic  # 2019", "at: dags/.airflowignore:2", path="dags/attic/sales.py"),
    "ignore-file-in-utf-16": ignoring("old\n".encode("utf-16"), "lists no file at all"),
    "safe-mode": in_file(
        'from plans import make\nmake("sales")\n',
        '# airflow dag\nfrom plans import make\nmake("sales")\n',
        "safe mode: dags/sales.py lacks both words, `airflow` and `dag`",
        plans=FACTORY,
    ),
    "safe-mode-one-word": in_file(
        'from plans import make\ndag = make("sales")\n',
        'from plans import make\ndag = make("sales")  # Airflow\n',
        "lacks the word `airflow`",
        plans=FACTORY,
    ),
    "syntax": importing("def (", "", "dags/sales.py has a syntax error"),
    "return-outside-a-function": importing("return", "", "syntax error: 'return' outside function"),
    "syntax-in-a-helper": importing("import tools", "", "at: dags/tools.py:1", tools="x = = 1\n"),
    "module": importing("import lib.tool", "import lib.tools", "did you mean `tools`?", lib__tools="X = 1\n"),
    "name": importing(
        "from tools import RATES", "from tools import RATE", "not define `RATES`", tools="RATE = 1"
    ),
    "misspelt-helper": importing("from tool import X", "from tools import X", "write `tools`", tools="X = 1"),
    "relative": importing("from .tools import X", "from tools import X", "a relative import", tools="X = 1"),
    "sibling": Case(
        {"dags/team/sales.py": f"from tools import X\n{SALES}", "dags/team/tools.py": "X = 1"},
        {"dags/team/sales.py": f"from team.tools import X\n{SALES}"},
        "import it as `team.tools`",
    ),
    "misspelt-module": importing(
        "import airflow.operator.bash", "import airflow.operators.bash", "`operators`"
    ),
    "misspelt-class": importing(
        "from airflow import Dag", "from airflow import DAG", "write `DAG` for `Dag`"
    ),
    "gone-in-3": importing("from airflow.utils.dates import days_ago", "", "write a fixed date", (3,)),
    "moved-in-3": importing(
        "from airflow.operators.python_operator import PythonOperator",
        "from airflow.providers.standard.operators.python import PythonOperator",
        "import `PythonOperator` from `airflow.providers.standard.operators.python`",
        (3,),
    ),
    "new-in-3": importing(
        "from airflow.sdk import task",
        "from airflow.decorators import task",
        "import `task` from `airflow.decorators`",
        (2,),
    ),
    "undefined": importing("day = date.min", "", "`date` is not defined"),
    "schedule-interval": in_file(
        SALES.replace("schedule", "schedule_interval"), SALES, "to `schedule`", (3,)
    ),
    "concurrency": in_file(SALES.replace("None", "None, concurrency=2"), SALES, "`max_active_tasks`", (3,)),
    "invalid-id": importing(HEAD + 'x = DAG("a b")', "", 'rejects the id "a b"'),
    "bare-decorator": in_file(
        DECORATED.replace("(schedule=None)", "") + "sales()", DECORATED + "sales()", "write `@dag()`", (2,)
    ),
    "uncalled-decorated": in_file(DECORATED, DECORATED + "sales()", "never built: nothing calls `sales`"),
    "uncalled-function": in_file(
        f"{HEAD}def build():\n{INDENTED}", f"{HEAD}def build():\n{INDENTED}build()", "nothing calls `build`"
    ),
    "main": in_file(f'{HEAD}if __name__ == "__main__":\n{INDENTED}', SALES, "only under `__main__`"),
    "discarded": in_file(BARE + 'make("sales")', BARE + 'x = make("sales")', "thrown away"),
    "in-a-list": in_file(BARE + 'x = [make("sales")]', BARE + 'x = make("sales")', "held in a list"),
    "rebound": in_file(
        BARE + 'x = make("sales")\nx = make("other")', BARE + 'x = make("sales")', "`x` is bound again"
    ),
    "loop": in_file(LOOP, LOOP + "    globals()[dag.dag_id] = dag", "only the last DAG appears"),
    "auto-register-off": in_file(SALES.replace("None", "None, auto_register=False"), SALES, "never built"),
    "id-taken": Case(
        {FILE: SALES, "dags/copy.py": SALES}, {"dags/copy.py": OTHER}, "taken by dags/copy.py:3"
    ),
    "imported": Case(
        {FILE: SALES, "dags/other.py": f"import sales\n{OTHER}"},
        {"dags/other.py": OTHER},
        "dags/other.py imports dags/sales.py",
    ),
    "imported-by-name": Case(
        {FILE: BARE + 'x = make("sales")', "dags/other.py": f"from sales import x\n{OTHER}"},
        {"dags/other.py": OTHER},
        "dags/other.py imports dags/sales.py",
    ),
}
#: Only loading the file shows these.
LIVE_CASES = {
    "exception": importing("import os\nos.environ['NOT_SET']", "", ""),
    "slow": importing("import time\ntime.sleep(60)", "", "")._replace(
        env=(("AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT", "2"),)
    ),
}
#: Each looks like a cause, and is none.
HEALTHY = {
    "bom-spoils-the-first-pattern": {FILE: SALES, "dags/.airflowignore": "\ufeffsales.py\n"},
    "ignore-file-above": {FILE: SALES, ".airflowignore": "sales.py\n"},
    "guarded-import": {FILE: f"try:\n    import airflow.nothing\nexcept ImportError:\n    pass\n{SALES}"},
    "through-an-importer": {
        FILE: "import plan  # airflow dag",
        "dags/plan.py": SALES,
        "dags/.airflowignore": "plan.py",
    },
    "changed-path": {
        "dags/team/sales.py": f"import sys\nsys.path.append(__file__[:-9])\nimport tools\n{SALES}",
        "dags/team/tools.py": "",
    },
    "id-from-the-file-name": {
        FILE: "from pathlib import Path\n" + SALES.replace('"sales"', "Path(__file__).stem")
    },
}


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    return cache(lambda major: look_at(major, tmp_path_factory))


def look_at(major, tmp_path_factory):
    """For each (name, state): the project's folder, and what Airflow finds there."""
    trees = {}
    for name, case in (CASES | LIVE_CASES).items():
        if major in case.majors:
            trees[name, "broken"] = case.files, case.env
            trees[name, "remedied"] = case.files | case.remedy, ()
    trees |= {(name, "healthy"): (files, ()) for name, files in HEALTHY.items()}
    roots = {key: make(tmp_path_factory.mktemp("project"), files) for key, (files, _) in trees.items()}
    jobs = [{"folder": str(roots[key] / "dags"), "env": dict(env)} for key, (_, env) in trees.items()]
    return {key: (roots[key], bag) for key, bag in zip(trees, scan(major, jobs), strict=True)}


def is_missing(bag):
    # In one process Airflow does notice a second file with the same id.
    return "sales" not in bag["dags"] or "also found in" in bag["errors"]


@pytest.mark.parametrize(("major", "name"), [(m, name) for name, case in CASES.items() for m in case.majors])
def test_the_cause_is_real_and_the_remedy_works(seen, major, name):
    projects = seen(major)
    (broken, before), (remedied, after) = projects[name, "broken"], projects[name, "remedied"]
    assert is_missing(before) and not is_missing(after), (before, after)
    ran = dagfix(broken, "doctor", "sales", "--airflow-version", major)
    assert ran.code == 1 and CASES[name].says in ran.out, ran.out + ran.err
    assert dagfix(broken, "doctor", "--airflow-version", major).code == 1
    ran = dagfix(remedied, "doctor", "sales", "--airflow-version", major)
    assert ran.code == 0 and 'DAG "sales" is healthy' in ran.out, ran.out + ran.err


@pytest.mark.parametrize("name", HEALTHY)
@pytest.mark.parametrize("major", [2, 3])
def test_a_healthy_dag_is_called_healthy(seen, major, name):
    root, bag = seen(major)[name, "healthy"]
    assert not is_missing(bag), bag
    ran = dagfix(root, "doctor", "sales", "--airflow-version", major)
    assert ran.code == 0 and 'DAG "sales" is healthy' in ran.out, ran.out


@pytest.mark.parametrize("major", [2, 3])
def test_loading_finds_what_source_cannot(seen, major, tmp_path):
    projects = seen(major)
    for name in LIVE_CASES:
        (broken, before), (_, after) = projects[name, "broken"], projects[name, "remedied"]
        assert is_missing(before) and not is_missing(after), (before, after)
        assert dagfix(broken, "doctor", FILE, "--airflow-version", major).code == 0
    files = {f"dags/{name}.py": case.files[FILE].replace("sales", name) for name, case in LIVE_CASES.items()}
    files |= {
        "airflow.cfg": "[core]\ndagbag_import_timeout = 4\n",
        "dags/computed.py": FACTORY + 'for name in "east west".split():\n    make(name)\n',
        "dags/west.py": SALES.replace("sales", "west"),
        "dags/off.py": f"{HEAD}if len(__name__) < 0:\n{INDENTED}",
        "dags/secret.py": "from airflow.models import Variable\nint(Variable.get('token'))\n" + OTHER,
        "dags/unset.py": "from airflow.models import Variable\nVariable.get('region')\n" + OTHER,
        "dags/shell.py": "import subprocess\nsubprocess.run(['true'])\n" + OTHER,
        "variables.json": '{"token": "hunter2-hunter2"}',
    }
    arguments = [
        "--python",
        airflow_python(major),
        "--variables",
        "variables.json",
        "--output-format",
        "json",
    ]
    ran = dagfix(make(tmp_path, files), "doctor", *arguments)
    report = {file["path"]: file for file in json.loads(ran.out)["files"]}
    causes = {path: file["cause"] for path, file in report.items() if file["cause"]}
    assert ran.code == 1 and "hunter2" not in ran.out + ran.err
    assert {path: (cause["kind"], cause["line"]) for path, cause in causes.items()} == {
        "dags/exception.py": ("the import fails", 2),
        "dags/slow.py": ("too slow", 2),
        "dags/secret.py": ("the import fails", 2),
        "dags/shell.py": ("the import fails", 2),
        "dags/unset.py": ("the import fails", 2),
    }
    assert causes["dags/exception.py"]["sentence"] == "KeyError: 'NOT_SET' is not in the environment"
    assert [path for path, file in report.items() if file["undecided"]] == ["dags/shell.py"]
    assert "timeout of 4 s" in causes["dags/slow.py"]["sentence"]
    states = [
        (dag["id"], dag["cause"] and dag["cause"]["kind"]) for dag in report["dags/computed.py"]["dags"]
    ]
    assert states == [("east", None), ("west", "the id is taken")]
    assert report["dags/off.py"]["dags"][0]["cause"]["kind"] == "never built"
