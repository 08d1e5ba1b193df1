"""When a heavy import may move into the functions that use it."""

import pytest

from dagfix_codemods.settings import Settings
from tests.support import golden
from tests.support.one_task import (
    assert_fixed,
    assert_left_alone,
    causes,
    outcome,
)

LEFT = {
    "submodule-of-another-package": (
        "import boto3\nimport botocore\nRETRY = botocore.config.Config()\nprint(RETRY)",
        "boto3.client('s3')",
        "side-effect",
    ),
    "compiled-function": (
        "import numba\nimport numpy\n@numba.njit\ndef total(a):\n    return numpy.sum(a)",
        "return total([1])",
        "decorator",
    ),
    "import-may-fail": (
        "import contextlib\nwith contextlib.suppress(ImportError):\n    import numpy\n    import pandas",
        "return numpy, pandas",
        "conditional-import",
    ),
    "path-is-restored": ("import sys\nimport numpy\nsys.path.pop(0)", "return numpy", "conditional-import"),
    "doctest": ("import numpy", '""">>> numpy.pi"""', "dynamic-access"),
    "formula": ("import numpy as np\nfrom formula import fit", "fit('y ~ np.log(x)')", "dynamic-access"),
    "submodule-that-a-sibling-package-loads": (
        "import google.auth\nfrom google.cloud import storage\n"
        "def sign():\n    google.auth.transport.requests.Request()",
        "storage.Client()",
        "side-effect",
    ),
    "threads-would-race-into-a-package": (
        "from concurrent.futures import ThreadPoolExecutor\nfrom pandas.tseries.offsets import BDay\n"
        "def due():\n    return BDay(1)",
        "ThreadPoolExecutor().submit(due)",
        "threads-or-session",
    ),
    "docstring-on-the-def-line": ('import pandas\ndef f(): "doc"; return pandas', "f()", "one-line"),
    "from-import-shows-a-submodule": (
        "import boto3\nfrom boto3.s3.transfer import S3Transfer",
        "return boto3.s3.transfer.TransferConfig()",
        "side-effect",
    ),
    "submodule-that-any-package-may-load": (
        "import PIL\nimport matplotlib\ndef show():\n    PIL.Image.open('a')",
        "matplotlib.use('agg')",
        "side-effect",
    ),
    "submodule-too-cheap-for-the-table": (
        "import lxml\nfrom bs4 import BeautifulSoup\ndef read():\n    lxml.etree.fromstring('<a/>')",
        "BeautifulSoup('')",
        "side-effect",
    ),
    "udf-reads-the-annotations": (
        "import pandas\nfrom spark import pandas_udf\ndef plus(s: pandas.Series):\n    return s + 1",
        "pandas_udf(plus, 'long')",
        "annotation-is-read",
    ),
    "namespace-package-alone": (
        "import google\nfrom google.cloud import storage\ndef sign():\n    google.auth.default()",
        "return storage",
        "side-effect",
    ),
}


@pytest.mark.parametrize("name", LEFT)
def test_left_alone(name):
    assert_left_alone(*LEFT[name])


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("import boto3\nimport botocore", "boto3.client('s3', config=botocore.config.Config())"),
        ("import google.auth\nfrom google.cloud import storage", "google.auth.default(), storage.Client()"),
        (
            "import threading\nimport pandas\ndef f():\n    return pandas",
            "threading.Thread(target=f).start()",
        ),
        ("import pandas\nimport pyarrow\ndef f():\n    pyarrow.Table.from_pylist([])", "return pandas"),
        ("import pandas\nfrom pandas import concat\ndef f():\n    pandas.concat([])", "concat([])"),
        ("import pandas\nfrom typing import cast", "return cast('pandas.Series', None)"),
    ],
)
def test_fixed(top, body):
    assert_fixed(top, body)


@pytest.mark.parametrize(("imports", "is_fixed"), [("", False), ("import boto3\n    ", True)])
def test_a_helper_may_borrow_a_submodule(imports, is_fixed):
    helper = f"import botocore\ndef retries():\n    {imports}return botocore.config.Config()\n"
    result = outcome(
        "import boto3\nfrom aws import retries", "boto3.client(retries())", {"dags/aws.py": helper}
    )
    assert bool(result.changes) == is_fixed


def test_a_package_with_a_lazy_import_in_an_unused_function_is_checked():
    files = {
        "dags/kit/__init__.py": "from kit import tools\n",
        "dags/kit/tools.py": "def unused():\n    from kit import other\n",
        "dags/kit/other.py": "",
    }
    assert outcome("import kit", "pass", files).problems == []


def test_a_licence_stays_above_the_first_import():
    text = "#!/usr/bin/env python\n# Copyright Acme\nimport pandas\n\nfrom airflow import DAG\n\n\n"
    fixed = golden.fix({"dags/a.py": f"{text}def f():\n    return pandas\n"}, Settings()).changes
    assert fixed["dags/a.py"].startswith("#!/usr/bin/env python\n# Copyright Acme\n")


@pytest.mark.parametrize(
    "body",
    [
        "from unittest import mock\nmock.patch(f'{__name__}.pandas')",
        "class Box:\n    pandas = pandas",
        "import sys\nreturn sys.modules['pandas']",
    ],
)
def test_an_import_is_found_only_as_a_global(body):
    assert outcome("import pandas\ndef other():\n    return pandas", body).changes == {}


INSERT = "import os, sys\nsys.path.insert(0, %s)\n"
BESIDE = "os.path.dirname(__file__) + '/%s'"


@pytest.mark.parametrize(
    ("top", "others", "stays"),
    [
        ("import duckdb\n" + INSERT % (BESIDE % "lib"), {"dags/lib/duckdb.py": ""}, True),
        ("import duckdb\n" + INSERT % "os.getenv('LIB')", {"dags/lib/duckdb/__init__.py": ""}, True),
        (
            "import duckdb\nimport boot",
            {"dags/lib/duckdb.py": "", "dags/boot.py": INSERT % (BESIDE % "lib")},
            True,
        ),
        ("import pandas as duckdb\n" + INSERT % (BESIDE % "lib"), {"dags/lib/numpy.py": ""}, True),
        ("import duckdb\n" + INSERT % (BESIDE % "other"), {"dags/lib/duckdb.py": ""}, False),
        ("import duckdb\n" + INSERT % (BESIDE % "lib"), {"dags/lib/duckdb/tables.py": ""}, False),
    ],
)
def test_a_later_folder_on_the_path_may_hide_a_package(top, others, stays):
    assert ("conditional-import" in causes(outcome(top, "return duckdb.__version__", others))) == stays


@pytest.mark.parametrize(("colours", "stays"), [("rocket", True), ("mako_r", True), ("viridis", False)])
def test_another_function_may_name_what_an_import_registers(colours, stays):
    top = f"import seaborn\n@task\ndef draw(axes):\n    axes.imshow([[1]], cmap='{colours}')"
    assert ("side-effect" in causes(outcome(top, "seaborn.heatmap([[1]], cmap='flare')"))) == stays
