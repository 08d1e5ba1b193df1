"""Guards that the golden cases cannot show: they need another package, a network or a test suite."""

import textwrap

import pytest

from dagfix_codemods.settings import Settings, Version
from tests.support import golden

HEAD = "from airflow import DAG\nfrom airflow.decorators import task\nfrom airflow.models import Variable\n"
SECRET = 'KEY = Variable.get("api_key")'
ZONE = 'ZONE = Variable.get("zone")'


def outcome(top, body, others=None, **settings):
    work = textwrap.indent(body, "    ")
    text = f'{HEAD}{top}\n\n\n@task\ndef work():\n{work}\n\n\nwith DAG("flow", schedule=None):\n    work()\n'
    return golden.fix({"dags/flow.py": text, **(others or {})}, Settings(**settings))


def causes(result):
    return {finding.refusal.cause for finding in result.findings}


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
    "seed": ("import torch\nstate = torch.manual_seed(0)", "return state", "used-while-parsing"),
    "dead-object": ("import torch\nmodel = torch.nn.Linear(1, 1)", "pass", "done-for-effect"),
    "command-that-acts": (
        "import subprocess\ndone = subprocess.run(['dbt', 'deps'], capture_output=True)",
        "return done.stdout",
        "done-for-effect",
    ),
    "shared-connection": (
        "import mongoengine\nlink = mongoengine.connect('a')",
        "link.ping()",
        "done-for-effect",
    ),
    "environment-is-loaded-later": (
        "import boto3\nimport dotenv\ns3 = boto3.client('s3')\ndotenv.load_dotenv()",
        "s3.list_buckets()",
        "input-changes",
    ),
    "check-that-raises": (
        f"{ZONE}\nif ZONE == 'a':\n    HOST = 'h'\nelse:\n    raise ValueError(ZONE)",
        "return HOST",
        "shapes-graph",
    ),
    "secret-through-the-standard-library": (
        f"import re\n{SECRET}",
        "return re.sub('K', KEY, 'K')",
        "secret-to-xcom",
    ),
    "secret-in-a-response's-url": (
        f"import requests\n{SECRET}",
        "return requests.get('u', params={'key': KEY}).url",
        "secret-to-xcom",
    ),
    "secret-printed-into-a-buffer": (
        f"import io\n{SECRET}",
        "text = io.StringIO()\nprint(KEY, file=text)\nreturn text.getvalue()",
        "secret-to-xcom",
    ),
    "callback-would-read-it-afterwards": (
        "import requests\nBEFORE = requests.get('u').json()\ndef report(context):\n    print(BEFORE)\n"
        "ARGS = {'on_success_callback': report}",
        "pass",
        "input-changes",
    ),
    "second-spark-session": (
        "from pyspark.sql import SparkSession\nspark = SparkSession.builder.getOrCreate()",
        "return spark is SparkSession.getActiveSession()",
        "done-for-effect",
    ),
    "section-of-credentials": (
        "CONFIG = Variable.get('config', deserialize_json=True)",
        "return CONFIG['postgres']",
        "secret-to-xcom",
    ),
}


@pytest.mark.parametrize("name", LEFT)
def test_left_alone(name):
    top, body, cause = LEFT[name]
    result = outcome(top, body)
    assert (result.changes, cause in causes(result)) == ({}, True), causes(result)


@pytest.mark.parametrize(
    ("top", "body"),
    [
        (f"import requests\n{SECRET}", "return requests.get('u', headers={'key': KEY}).json()"),
        (
            "import requests\nreply = requests.get('u')\nreply.raise_for_status()\nRATES = reply.json()",
            "return RATES",
        ),
        ("import pandas\ntable = pandas.read_csv('a')\ntable = table.dropna()", "return len(table)"),
        ("import pandas\ntable = pandas.read_csv('a')\ntable['b'] = 1", "return len(table)"),
        (
            "import requests\nweb = requests.Session()\nweb.headers.update(a='b')",
            "return web.get('u').json()",
        ),
        ("import boto3\nimport botocore", "boto3.client('s3', config=botocore.config.Config())"),
        (
            "from pyspark.sql import SparkSession\nspark = SparkSession.builder.getOrCreate()",
            "spark.sql('a')",
        ),
        ("import ftplib\nftp = ftplib.FTP('h')\nftp.login()\nftp.cwd('in')", "return ftp.nlst()"),
        (
            "import requests\nids = []\nfor row in requests.get('u').json():\n    ids.append(row['id'])",
            "return ids",
        ),
        (f"import subprocess\n{SECRET}", "return subprocess.run(['dump', KEY]).returncode"),
        ("import pandas\nfrom typing import cast", "return cast('pandas.Series', None)"),
    ],
)
def test_fixed(top, body):
    result = outcome(top, body)
    assert (list(result.changes), result.findings) == (["dags/flow.py"], [])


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


def test_an_old_airflow_gets_only_what_holds_there():
    top = "from airflow.hooks.base import BaseHook\nHOST = BaseHook.get_connection('db').host\n"
    top += "from airflow.operators.bash import BashOperator\n"
    top += "BashOperator(task_id='a', bash_command=f'ping {HOST} .')"
    assert "old-airflow" in causes(outcome(top, "pass", airflow=(Version(2, 1),)))
    assert "old-airflow" not in causes(outcome(top, "pass", airflow=(Version(2, 7),)))


@pytest.mark.parametrize(
    ("key", "is_fixed"),
    [
        ("subscription_id", True),
        ("sql_host", True),
        ("mysql", True),
        ("mailTemplate", False),
        ("LOAD_SQL", False),
    ],
)
def test_a_key_suggests_a_script_by_whole_words(key, is_fixed):
    top = "from airflow.operators.bash import BashOperator\n"
    top += f"BashOperator(task_id='a', bash_command='env', env={{'A': Variable.get('{key}')}})"
    assert bool(outcome(top, "pass").changes) == is_fixed
