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
    "secret-from-a-hook": (
        "from airflow.providers.http.hooks.http import HttpHook\nlink = HttpHook().get_connection('a')",
        "return link.password",
        "secret-to-xcom",
    ),
    "uri-from-a-hook": (
        "from airflow.providers.postgres.hooks.postgres import PostgresHook\nURI = PostgresHook().get_uri()",
        "return {'target': URI}",
        "secret-to-xcom",
    ),
    "secret-in-a-new-connection": (
        f"from airflow.models import Connection\n{SECRET}",
        "return Connection(password=KEY).get_uri()",
        "secret-to-xcom",
    ),
    "secret-in-a-database-url": (
        f"from sqlalchemy.engine import URL\n{SECRET}",
        "return str(URL.create('a', 'b', KEY))",
        "secret-to-xcom",
    ),
    "secret-in-a-nested-dict": (
        SECRET,
        "job = {}\njob.setdefault('env', {})['k'] = KEY\nreturn job",
        "secret-to-xcom",
    ),
    "secret-pushed-by-another-name": (SECRET, "push = context().xcom_push\npush('k', KEY)", "secret-to-xcom"),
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
    "secret-in-an-error": (
        f"import requests\n{SECRET}",
        "try:\n    requests.get(f'u?{KEY}')\nexcept OSError as error:\n    return str(error)",
        "secret-to-xcom",
    ),
    "key-file-is-gone-by-then": (
        "import tempfile\nimport gspread\nwith tempfile.NamedTemporaryFile() as key:\n"
        "    key.flush()\n    sheets = gspread.service_account(key.name)",
        "return sheets",
        "used-while-parsing",
    ),
    "model-is-fitted-for-another-user": (
        "import keras\nmodel = keras.Model()\nprint(1)\nhistory = model.fit()",
        "model.predict()",
        "used-while-parsing",
    ),
    "package-is-configured-later": (
        "import mlflow\nclient = mlflow.MlflowClient()\nmlflow.set_tracking_uri('u')",
        "client.search_runs()",
        "input-changes",
    ),
    "default-session-is-replaced": (
        "import boto3\ns3 = boto3.client('s3')\nif s3_is_remote:\n    boto3.setup_default_session()",
        "s3.list_buckets()",
        "input-changes",
    ),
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
    "udf-reads-the-annotations": (
        "import pandas\nfrom spark import pandas_udf\ndef plus(s: pandas.Series):\n    return s + 1",
        "pandas_udf(plus, 'long')",
        "annotation-is-read",
    ),
    "columns-need-a-spark-session": (
        "import pyspark.sql.functions\nspark = pyspark.sql.SparkSession.builder.getOrCreate()",
        "return pyspark.sql.functions.col('a'), spark",
        "done-for-effect",
    ),
    "function-is-sent-to-a-warehouse": (
        f"from snowpark import udf\n{ZONE}\ndef tag():\n    return ZONE",
        "udf(tag)",
        "other-process",
    ),
    "condition-runs-before-the-task": (
        "import requests\nOLD = requests.get('u').json()\nguard = task.run_if(refresh)",
        "return OLD",
        "input-changes",
    ),
    "section-that-is-formatted-into-a-uri": (
        "CONFIG = Variable.get('config', deserialize_json=True)",
        "return '{user}:{password}'.format(**CONFIG['prod'])",
        "secret-to-xcom",
    ),
    "section-whose-password-the-next-task-takes": (
        "CONFIG = Variable.get('config', deserialize_json=True)\ndef load(source):\n    source['password']",
        "return CONFIG['sources']",
        "secret-to-xcom",
    ),
    "section-whose-items-hold-a-password": (
        "CONFIG = Variable.get('config', deserialize_json=True)\n"
        "def load(sources):\n    return [source['password'] for source in sources]",
        "return CONFIG['sources']",
        "secret-to-xcom",
    ),
    "section-that-is-unpacked-into-a-password": (
        "CONFIG = Variable.get('config', deserialize_json=True)\ndef dsn(password):\n    return password",
        "return dsn(**CONFIG['prod'])",
        "secret-to-xcom",
    ),
    "namespace-package-alone": (
        "import google\nfrom google.oauth2 import service_account\ndef sign():\n    google.auth.default()",
        "return service_account",
        "side-effect",
    ),
    "decorator-runs-before-the-read": (
        "import requests\nfrom vendor import fresh\nOLD = requests.get('u').json()\n"
        "@task\n@fresh\ndef compare():\n    return OLD",
        "pass",
        "input-changes",
    ),
    "key-error-comes-through-a-wrapper": (
        "def setting(key):\n    return Variable.get(key)\n"
        "try:\n    ZONE = setting('zone')\nexcept KeyError:\n    ZONE = 'a'",
        "return ZONE",
        "exception-differs",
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
        ("import google.auth\nfrom google.cloud import storage", "google.auth.default(), storage.Client()"),
        (
            "import threading\nimport pandas\ndef f():\n    return pandas",
            "threading.Thread(target=f).start()",
        ),
        (
            f"import requests\n{SECRET}",
            "try:\n    requests.get('u', headers={'k': KEY})\nexcept OSError as e:\n    return str(e)",
        ),
        (
            "import pandas\nROWS = pandas.read_csv('a')\n@task\ndef upload():\n    pass\nupload()",
            "return ROWS",
        ),
        ("import pandas\nimport pyarrow\ndef f():\n    pyarrow.Table.from_pylist([])", "return pandas"),
        ("import pandas\nfrom pandas import concat\ndef f():\n    pandas.concat([])", "concat([])"),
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


SETTINGS = "from airflow.models import Variable\n\nZONE = Variable.get('zone')\nOWNER = 'data'\n"
TAKES_IT = "from settings import OWNER, ZONE"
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


@pytest.mark.parametrize(("imports", "is_fixed"), [("", False), ("import boto3\n    ", True)])
def test_a_helper_may_borrow_a_submodule(imports, is_fixed):
    helper = f"import botocore\ndef retries():\n    {imports}return botocore.config.Config()\n"
    result = outcome(
        "import boto3\nfrom aws import retries", "boto3.client(retries())", {"dags/aws.py": helper}
    )
    assert bool(result.changes) == is_fixed


def test_a_file_is_not_first_read_after_an_unknown_call_in_another_module():
    helper = "import pandas\nOLD = pandas.read_csv('p')\ndef added():\n    return len(OLD)\n"
    top = "from stats import added\nfrom vendor import sync"
    assert outcome(top, "return added()", {"dags/stats.py": helper}).changes
    assert not outcome(top, "sync('p')\nreturn added()", {"dags/stats.py": helper}).changes


def test_the_shared_cache_is_not_put_among_the_plugins():
    plugin = "from airflow.models import Variable\ndef lane():\n    return 'a' in Variable.get('lane')\n"
    top = "from lanes import lane\nif lane() and Variable.get('lane') and Variable.get('lane', 1):\n    pass"
    assert list(outcome(top, "pass", {"plugins/lanes.py": plugin}).changes) == ["dags/flow.py"]


@pytest.mark.parametrize(
    ("folder", "end"), [("dags", "will appear"), ("old", "if Airflow is given this file")]
)
def test_a_dag_is_said_to_appear_only_in_the_dag_folder(folder, end):
    text = "from airflow.decorators import dag\n@dag(schedule=None)\ndef sales():\n    pass\n"
    [fixed] = outcome("", "pass", {f"{folder}/sales.py": text}).fixed
    assert fixed.fix.note.endswith(end)


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("from tqdm.contrib.concurrent import thread_map", "thread_map(region, 'ab')"),
        ("from partner import switch", "switch()\nreturn region()"),
    ],
)
def test_a_client_is_made_before_the_work_starts(top, body):
    top += "\nimport boto3\ns3 = boto3.client('s3')\ndef region(*_):\n    return s3.meta"
    partner = {"dags/partner.py": "import os\ndef switch():\n    os.environ['AWS_PROFILE'] = 'p'\n"}
    assert "def work():\n    get_s3()  # fetched" in outcome(top, body, partner).changes["dags/flow.py"]


@pytest.mark.parametrize(("order", "is_fixed"), [("boot, settings", True), ("settings, boot", False)])
def test_a_sibling_module_sets_up_the_environment_first_or_later(order, is_fixed):
    others = {
        "dags/boot.py": "import os\nos.environ['STAGE'] = 'b'\n",
        "dags/settings.py": f"import os\n{HEAD}ZONE = Variable.get(os.environ['STAGE'])\n",
    }
    result = outcome("import " + order.replace(", ", "\nimport "), "print(settings.ZONE)", others)
    assert bool(result.changes) == is_fixed


@pytest.mark.parametrize(("section", "is_fixed"), [('{"host": "h"}', True), ('{"password": "p"}', False)])
@pytest.mark.parametrize(
    ("use", "body"),
    [
        ("", "return CONFIG['prod']"),
        ("BashOperator(task_id='a', bash_command=f'echo {CONFIG[\"prod\"]} .')", "pass"),
    ],
)
def test_the_export_shows_a_secret_in_a_section(use, body, section, is_fixed):
    top = "from airflow.operators.bash import BashOperator\n"
    top += f"CONFIG = Variable.get('c', deserialize_json=True)\n{use}"
    assert bool(outcome(top, body, variables={"c": f'{{"prod": {section}}}'}).changes) == is_fixed


def test_a_secret_is_followed_into_an_attribute_and_out_in_another_file():
    store = "class Store:\n    def __init__(self, key):\n"
    store += "        self.dsn = f'db://{key}'\n        self.name = 'a'\n"
    top = f"from store import Store\n{SECRET}"
    assert outcome(top, "return Store(KEY).name", {"dags/store.py": store}).changes
    assert not outcome(top, "return Store(KEY).dsn", {"dags/store.py": store}).changes


def test_a_sensor_reads_its_baseline_in_the_first_poke():
    top = "import requests\nFIRST = requests.get('u').text\n@task.sensor\ndef wait():\n    return 0 and FIRST"
    assert "def wait():\n    get_first()  # fetched" in outcome(top, "pass").changes["dags/flow.py"]


def test_a_package_with_a_lazy_import_in_an_unused_function_is_checked():
    files = {
        "dags/kit/__init__.py": "from kit import tools\n",
        "dags/kit/tools.py": "def unused():\n    from kit import other\n",
        "dags/kit/other.py": "",
    }
    assert outcome("import kit", "pass", files).problems == []


def test_a_derived_value_is_computed_before_the_task_acts_on_its_source():
    top = "import pandas\nframe = pandas.read_csv('a')\nROWS = len(frame)\n"
    top += "def share():\n    return len(frame) / ROWS"
    assert "get_rows()  # fetched" in outcome(top, "frame.refresh()\nreturn share()").changes["dags/flow.py"]


def test_a_section_with_a_password_is_followed_from_a_settings_module():
    settings = {"dags/settings.py": f"{HEAD}CONFIG = Variable.get('c', deserialize_json=True)\n"}
    top = "from settings import CONFIG\ndef load(source):\n    return source['{}']"
    assert outcome(top.format("host"), "return CONFIG['sources']", settings).changes
    assert not outcome(top.format("password"), "return CONFIG['sources']", settings).changes


@pytest.mark.parametrize(
    ("top", "head"),
    [
        ("class Pipeline(DAG):\n    pass", "Pipeline('p') as p"),
        ("def pipeline(name):\n    return DAG(name)", "pipeline('p') as p"),
        ("from airflow.utils.task_group import TaskGroup as Steps", "Steps('p') as p"),
    ],
)
def test_a_graph_block_is_known_by_what_it_opens(top, head):
    top += f"\nwith {head}:\n    {ZONE}\n    print(1)"
    assert outcome(top, "return ZONE").changes


def test_pushing_to_xcom_does_not_change_what_is_read():
    helper = "import pandas\nRATES = pandas.read_csv('p')\ndef rate():\n    return len(RATES)\n"
    body = "ti.xcom_push('a', rate())\nsync()"
    assert outcome(
        "from rates import rate\nfrom vendor import sync, ti", body, {"dags/rates.py": helper}
    ).changes


def test_a_notebook_that_imports_another_package_s_module_keeps_nothing():
    notebook = {"a.ipynb": '["from sklearn.settings import ZONE"]', "dags/settings.py": SETTINGS}
    assert outcome(TAKES_IT, "return ZONE", notebook).changes


def test_a_licence_stays_above_the_first_import():
    text = "#!/usr/bin/env python\n# Copyright Acme\nimport pandas\n\nfrom airflow import DAG\n\n\n"
    fixed = golden.fix({"dags/a.py": f"{text}def f():\n    return pandas\n"}, Settings()).changes
    assert fixed["dags/a.py"].startswith("#!/usr/bin/env python\n# Copyright Acme\n")
