"""What a parse loads, who holds it already, and what findings make of that."""

import pytest

from dagfix_codemods import engine
from dagfix_codemods.analysis.index.project import Project
from dagfix_codemods.libraries.import_costs import (
    hook_fetches_connection,
    measured_parts,
    unloaded_submodules,
)
from dagfix_codemods.libraries.packages import heavy_package
from dagfix_codemods.settings import Settings, Version

BIGQUERY = "from airflow.providers.google.cloud.hooks.bigquery import BigQueryHook\n"
LOOKUP = "from airflow.models import Variable\nassert Variable.get('a')\n"


def dag(top, used=""):
    return f"from airflow import DAG\n{top}\ndef work():\n    return [{used}]\ndag = DAG(input())\n"


def findings(files, **settings):
    project = Project(files, Settings(**settings))
    return sorted(engine.check(project, project.python_files).findings, key=lambda found: found.rank)


@pytest.mark.parametrize(
    ("module", "loaded"),
    [("seaborn", "pandas"), ("pandas.io.sql", "numpy"), ("airflow.providers.amazon.aws.hooks.s3", "boto3")],
)
def test_the_table_knows_what_loads_what(module, loaded):
    assert loaded in measured_parts(module)
    assert not measured_parts(module) <= measured_parts(loaded)


def test_the_table_knows_submodules_and_hooks():
    assert "s3" in unloaded_submodules("boto3") and "session" not in unloaded_submodules("boto3")
    assert [hook_fetches_connection(name) for name in ("GCSHook", "S3Hook", "OurHook")] == [True, False, None]


@pytest.mark.parametrize("package", ["s3path", "slack_sdk", "oss2"])
def test_a_measured_package_is_heavy_without_being_listed(package):
    assert heavy_package(f"{package}.Name", Settings()) == package


def test_what_airflow_holds_depends_on_its_version():
    assert [heavy_package("requests", Settings(airflow=(Version(n),))) for n in (2, 3)] == [None, "requests"]


def test_another_files_pre_import_leaves_only_the_tasks_to_pay():
    files = {"dags/a.py": dag("import pandas", "pandas")}
    [alone] = findings(files)
    [held] = findings(files | {"dags/b.py": dag(BIGQUERY, "BigQueryHook")})
    assert alone.cost.parse_ms == alone.cost.start_ms == held.cost.start_ms > held.cost.parse_ms == 0
    assert held.message == "pandas is imported at the start of every task"


def test_without_pre_imports_a_hook_moves_too():
    config = {("scheduler", "parsing_pre_import_modules"): "False"}
    [found] = findings({"dags/b.py": dag(BIGQUERY, "BigQueryHook")}, airflow_config=config)
    assert found.cost.parse_ms and found.fix


@pytest.mark.parametrize(("ignored", "count"), [({}, 0), ({"plugins/.airflowignore": "frames.py\n"}, 1)])
def test_a_plugin_holds_its_packages_unless_it_is_ignored(ignored, count):
    files = {"dags/a.py": dag("import numpy", "numpy"), "plugins/frames.py": "import pandas\n", **ignored}
    assert len(findings(files)) == count


@pytest.mark.parametrize(("top", "subjects"), [("", ["pandas"]), ("import numpy\nassert numpy", ["numpy"])])
def test_what_may_be_a_plugin_is_not_emptied_while_a_parse_needs_its_package(top, subjects):
    files = {"src/dags/a.py": dag("from frames import size\nassert size"), "src/dags/b.py": dag(top)}
    files["plugins/frames.py"] = "import pandas\ndef size():\n    return pandas\n"
    assert [found.subject for found in findings(files)] == subjects


def test_the_import_of_what_may_be_a_plugin_moves_where_its_own_stays():
    files = {
        "src/dags/a.py": dag("from frames import size", "size"),
        "src/dags/b.py": dag("import numpy\nassert numpy"),
    }
    files["plugins/frames.py"] = "import pandas\ndef size():\n    return pandas\n"
    assert [found.subject for found in findings(files) if found.fix] == ["plugins/frames.py:size"]


def test_an_import_that_a_helper_keeps_does_not_move():
    helper = "import pandas\npandas.set_option('a', 1)\nNAME = 'a'\n"
    files = {
        "dags/a.py": dag("import numpy\nfrom helper import NAME\nassert NAME", "numpy"),
        "dags/helper.py": helper,
    }
    assert [found.subject for found in findings(files)] == ["pandas"]


def test_findings_rank_by_what_a_sweep_pays():
    files = {f"dags/{name}.py": dag("from shared import Variable\nassert Variable") for name in "abc"}
    files |= {"dags/shared.py": LOOKUP, "dags/d.py": dag("import boto3", "boto3")}
    files |= {"dags/e.py": dag("import sklearn", "sklearn")}
    assert [found.subject for found in findings(files)] == ["sklearn", "boto3", "a"]


def sharing(count, helper="import psycopg2\ndef connect():\n    return psycopg2.connect()\n"):
    files = {f"dags/a{n}.py": dag("from db import connect\nassert connect") for n in range(count)}
    return files | {"dags/db.py": helper}


def test_a_light_package_is_reported_once_many_parses_share_it():
    [found] = findings(sharing(12))
    assert (found.message, bool(found.fix)) == ("psycopg2 is imported on every parse", True)
    assert findings(sharing(4)) == []


@pytest.mark.parametrize(
    "helper",
    [
        "import psycopg2\nconnect = psycopg2.connect\n",
        "import psycopg2\ndef connect(): ...\n",
        "import psycopg2\nimport psycopg2 as pg\nassert pg\ndef connect():\n    return psycopg2.connect()\n",
    ],
    ids=["must-stay", "unused", "stays-anyway"],
)
def test_a_light_package_is_no_finding_without_a_gain(helper):
    assert findings(sharing(12, helper)) == []


def test_an_old_path_costs_what_its_provider_does_though_it_is_pre_imported():
    files = {"dags/a.py": dag("from airflow.hooks.S3_hook import S3Hook", "S3Hook")}
    [found] = findings(files)
    assert found.cost.parse_ms and found.fix


@pytest.mark.parametrize(("minor", "unsafe"), [(6, []), (None, [True]), (7, [False])])
def test_an_old_path_is_pre_imported_only_where_it_is_known_to_lead(minor, unsafe):
    top = (
        "from airflow.operators.docker_operator import DockerOperator\nDockerOperator(task_id='a', image='b')"
    )
    found = findings({"dags/a.py": dag(top)}, airflow=(Version(2, minor),))
    assert [each.fix.unsafe for each in found] == unsafe


def test_no_name_of_a_helper_moves_while_another_keeps_it_loaded():
    files = {
        "src/dags/a.py": dag("from frames import NAME, size\nassert NAME", "size"),
        "plugins/frames.py": "import pandas\nNAME = 'a'\ndef size():\n    return pandas\n",
    }
    assert [found.subject for found in findings(files)] == ["pandas"]


@pytest.mark.parametrize(("major", "step"), [(2, "silence the finding"), (3, "dagfix preload")])
def test_an_import_that_a_dag_needs_is_not_sent_to_materialize(major, step):
    top = "from kubernetes.client import V1Pod\nDAG('a', default_args={'executor_config': V1Pod()})"
    held = "from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator\n" * (
        major == 2
    )
    files = {"dags/a.py": dag(top), "dags/b.py": dag(f"{held}print(KubernetesPodOperator)")}
    [found] = findings(files, airflow=(Version(major),), rules=frozenset({"heavy-import"}))
    assert found.refusal.cause == "dag-argument" and step in found.refusal.next_step
