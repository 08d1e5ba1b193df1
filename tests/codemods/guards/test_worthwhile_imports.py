"""An import moves when what is near it cannot matter, and stays when the move would be of no use."""

import json

import pytest

from dagfix_codemods.settings import Settings
from tests.support import golden

FLOW = """from airflow.decorators import dag, task
{top}
@dag
def flow():
    @task
    def work():
        return {body}
    work()
flow()
"""


def moves(top, body, others=None):
    files = {"dags/flow.py": FLOW.format(top=top, body=body), **(others or {})}
    result = golden.fix(files, Settings(rules=frozenset({"heavy-import"})))
    assert not result.problems
    return bool(result.changes)


@pytest.mark.parametrize(
    ("package", "key", "is_fixed"),
    [
        ("pandas", "'DJANGO_SETTINGS_MODULE'", True),
        ("pandas", "'DISPLAY'", True),
        ("pandas", "'NPY_ANY_NEW_OPTION'", False),
        ("pandas", "'ARROW_DEFAULT_MEMORY_POOL'", False),  # read by native code
        ("pandas", "'TZ'", False),
        ("pandas", "'DISPLAY' + input()", False),
        ("matplotlib.pyplot", "'MPLBACKEND'", False),
        ("git", "'DISPLAY'", False),  # lists the environment
        ("torch", "'DISPLAY'", False),  # not in the table
    ],
)
def test_only_a_variable_that_the_package_may_read_matters(package, key, is_fixed):
    top = f"import os\nimport {package} as it\nos.environ[{key}] = 'a'"
    assert moves(top, "it.Thing()") is is_fixed


STUB = """import grpc
class Stub: ...
{}
    @staticmethod
    def call():
        return grpc.experimental.x
"""


@pytest.mark.parametrize(
    ("head", "used", "is_fixed"),
    [
        ("class Service(object):", "Stub", True),
        ("class Service(object):", "Service", False),
        ("class Service(Stub):", "Stub", False),
        ("@print\n@Stub\nclass Service:", "Stub", False),
    ],
)
def test_a_class_that_nothing_names_needs_no_submodule(head, used, is_fixed):
    top = f"import torch\nimport stub\nCLIENT = stub.{used}"
    assert (
        moves(top, "torch.ones(1)", {"dags/stub.py": STUB.format(head) + "BUSY = grpc.ssl()\n"}) is is_fixed
    )


@pytest.mark.parametrize(
    ("test", "is_fixed"),
    [
        ("def test_it(shared_datadir):", True),
        ("def test_it(unheard_of):", False),
        ("@patch.object(flow.Thing, attribute='other')\ndef test_it(_):", True),
        ("@patch.object(target=pandas, attribute='Series')\ndef test_it(_):", False),
        ("def test_it(monkeypatch):\n    monkeypatch.setattr(pandas, name='Series', value=1)", False),
        ("@patch(target='json.loads2.x')\n@patch(target='pandas.Series')\ndef test_it(_, __):", False),
    ],
)
def test_a_patch_is_read_by_its_keywords_too(test, is_fixed):
    head = "from unittest.mock import patch\nimport flow, pandas\nKIND = pandas.Series"
    others = {"tests/test_flow.py": f"{head}\n{test}\n    flow.make()\n"}
    top = "from pandas import Series\nclass Thing: ...\ndef make():\n    return Series()"
    assert moves(top, "make()", others) is is_fixed


@pytest.mark.parametrize("as_notebook", [True, False])
@pytest.mark.parametrize(
    ("code", "is_fixed"),
    [
        ("from flow import flow\nimport pandas as pd\npd.Series()", True),
        ("from flow import (\n    flow,\n)\nimport pandas as pd", True),
        ("from flow import flow, pd", False),
        ("from flow import (\n    flow,  # a (b)\n    pd,\n)", False),
        ("from flow import flow, \\\n    pd", False),
        ("from flow import *\npd.Series()", False),
        ("import flow as it\nit.pd.Series()", False),
        ("import flow\npatch.object(flow, 'pd')", False),
    ],
)
def test_a_notebook_s_own_name_is_not_taken_from_the_module(code, is_fixed, as_notebook):
    notebook = json.dumps({"cells": [{"source": f"{code}\n".splitlines(keepends=True)}]}, indent=1)
    others = {"look.ipynb": notebook} if as_notebook else {"look.sh": f"python <<END\n{code}\nEND\n"}
    assert moves("import pandas as pd", "pd.Series()", others) is is_fixed


@pytest.mark.parametrize(
    ("top", "attempt", "is_fixed"),
    [
        ("", "import fares", False),
        ("import pandas\nBASE = pandas.Series\nclass Mine(BASE): ...", "import fares", True),
        ("import numpy\nclass Mine(numpy.ndarray): ...", "import fares", False),
        ("import sys", "sys.modules[input()]", True),
        ("import importlib", "importlib.import_module(input())", False),
    ],
)
def test_a_handler_counts_only_if_it_may_see_the_package_missing(top, attempt, is_fixed):
    guard = f"{top}\ndef attempt():\n    try:\n        {attempt}\n    except Exception:\n        pass\n"
    files = {
        "dags/flow.py": FLOW.format(top="import guard", body="guard.attempt()"),
        "dags/other.py": FLOW.format(top="import fares", body="fares.mean()"),
        "dags/guard.py": guard,
        "dags/fares.py": "import pandas\ndef mean():\n    return pandas.Series()\n",
    }
    changes = golden.fix(files, Settings(rules=frozenset({"heavy-import"}))).changes
    assert ("dags/fares.py" in changes) is is_fixed


@pytest.mark.parametrize(("more", "is_fixed"), [("", True), ("class Mine(Dataset): ...", False)])
def test_one_name_does_not_move_while_its_module_stays(more, is_fixed):
    top = f"from torch.utils.data import Dataset, random_split\n{more}"
    assert moves(top, "Dataset, random_split") is is_fixed


@pytest.mark.parametrize(
    ("top", "is_fixed"),
    [
        ("import pandas", True),
        ("import pandas  # 2.1 or later", False),
        ("# 2.1 or later\nimport pandas\n", False),
    ],
)
def test_an_unused_import_does_not_leave_its_comment_behind(top, is_fixed):
    assert moves(top, "1") is is_fixed


def test_a_library_s_package_named_dags_gets_no_ignore_file():
    helper = "from airflow.models import Variable\ndef dag_owner():\n    return Variable.get('owner')\n"
    files = {
        "dags/flow.py": FLOW.format(top="import near\nfrom kit.dags import far", body="near, far"),
        "dags/near.py": helper,
        "kit/dags/far.py": helper,
    }
    assert set(golden.fix(files, Settings(rules=frozenset({"parsed-helper"}))).changes) == {
        "dags/.airflowignore"
    }


@pytest.mark.parametrize(
    ("more", "is_fixed"), [("import boto3\nclass Mine(boto3.Session): ...", True), ("", False)]
)
def test_a_file_s_own_import_may_load_the_submodule_that_it_reads(more, is_fixed):
    errors = f"import botocore\n{more}\nclass Failure(botocore.exceptions.ClientError): ...\n"
    assert moves("import torch\nimport errors", "torch.ones(1)", {"dags/errors.py": errors}) is is_fixed


def test_a_package_does_not_move_while_one_that_is_built_on_it_stays():
    assert moves("import xarray", "xarray.Dataset()")
    assert not moves("import xarray\nimport xstac\nclass Mine(xstac.Base): ...", "xarray.Dataset()")


@pytest.mark.parametrize(
    ("top", "is_named"), [("import dataverk_airflow\nprint(dataverk_airflow)", True), ("", False)]
)
def test_a_provider_that_another_package_loads_is_named_and_not_moved(top, is_named):
    provider = "airflow.providers.slack.operators.slack"
    helper = (
        f"from {provider} import SlackAPIPostOperator\ndef post():\n    SlackAPIPostOperator().execute()\n"
    )
    flow = FLOW.format(top=f"from alerts import post\n{top}", body="post()")
    changes = golden.fix({"dags/flow.py": flow, "dags/alerts.py": helper}, Settings()).changes
    assert list(changes) == ["dags/flow.py" if is_named else "dags/alerts.py"]
    assert (f"import {provider}" in changes.get("dags/flow.py", "")) is is_named
