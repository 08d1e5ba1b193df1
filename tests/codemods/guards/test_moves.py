"""When work at the top of a file may move into a task."""

import pytest

from tests.support.one_task import (
    HEAD,
    ZONE,
    assert_fixed,
    assert_left_alone,
    outcome,
)

LEFT = {
    "seed": ("import torch\nstate = torch.manual_seed(0)", "return state", "used-while-parsing"),
    "dead-object": ("import boto3\nclient = boto3.client('s3')", "pass", "done-for-effect"),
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
    "hook-would-read-it-afterwards": (
        "import requests\nBEFORE = requests.get('u').json()\ndef report(context):\n    print(BEFORE)\n"
        "ARGS = {'post_execute': report}",
        "pass",
        "input-changes",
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
}


@pytest.mark.parametrize("name", LEFT)
def test_left_alone(name):
    assert_left_alone(*LEFT[name])


@pytest.mark.parametrize(
    ("top", "body"),
    [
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
        ("import ftplib\nftp = ftplib.FTP('h')\nftp.login()\nftp.cwd('in')", "return ftp.nlst()"),
        (
            "import requests\nids = []\nfor row in requests.get('u').json():\n    ids.append(row['id'])",
            "return ids",
        ),
        (
            "import pandas\nROWS = pandas.read_csv('a')\n@task\ndef upload():\n    pass\nupload()",
            "return ROWS",
        ),
    ],
)
def test_fixed(top, body):
    assert_fixed(top, body)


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


def test_a_sensor_reads_its_baseline_in_the_first_poke():
    top = "import requests\nFIRST = requests.get('u').text\n@task.sensor\ndef wait():\n    return 0 and FIRST"
    assert "def wait():\n    first = get_first()\n" in outcome(top, "pass").changes["dags/flow.py"]


def test_a_derived_value_is_computed_before_the_task_acts_on_its_source():
    top = "import pandas\nframe = pandas.read_csv('a')\nROWS = len(frame)\n"
    top += "def share():\n    return len(frame) / ROWS"
    assert "get_rows()  # fetched" in outcome(top, "frame.refresh()\nreturn share()").changes["dags/flow.py"]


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
    body = "context['ti'].xcom_push('a', rate())\nsync()"
    assert outcome("from rates import rate\nfrom vendor import sync", body, {"dags/rates.py": helper}).changes


@pytest.mark.parametrize(
    "top",
    [
        "from pyspark.sql import SparkSession\nlink = SparkSession.builder.appName('a').getOrCreate()",
        "from vendor import get_connection\nlink = get_connection()",
    ],
)
def test_a_call_that_only_looks_like_a_client_gets_an_unsafe_fix(top):
    assert outcome(top, "link.run()").changes == {}
    assert "    link = " in outcome(top, "link.run()", unsafe_fixes=True).changes["dags/flow.py"]


READ = "from pathlib import Path\nOLD = Path('a').read_text()\ndef part(*_):\n    return OLD"


@pytest.mark.parametrize(
    ("top", "body"),
    [
        (READ, "later = filter(part, 'ab')\nPath('a').write_text('b')\nreturn list(later)"),
        (
            f"import os\n{ZONE}\ndef part():\n    return ZONE",
            "os.environ['AIRFLOW_VAR_ZONE'] = 'b'\nreturn part()",
        ),
        (
            f"import subprocess\n{ZONE}\ndef part():\n    return ZONE",
            "subprocess.run(['airflow', 'variables', 'set', 'zone', 'b'])\nreturn part()",
        ),
    ],
)
def test_an_accessor_is_called_before_the_task_changes_what_it_reads(top, body):
    assert "()  # fetched once, before the work starts" in outcome(top, body).changes["dags/flow.py"]


@pytest.mark.parametrize(
    ("top", "body"),
    [
        (f"import os\nRUN = os.getenv('AIRFLOW_CTX_DAG_ID', '') + {ZONE.partition(' = ')[2]}", "return RUN"),
        ("import os\nENV = {**os.environ, 'ZONE': Variable.get('zone')}", "return ENV"),
        (
            "class C:\n    mode = 'a'\nNAME = C.mode + Variable.get('zone')\nsetattr(C, 'mode', 'b')",
            "return NAME",
        ),
        (
            "def make(columns):\n    sql = f\"{columns} {Variable.get('zone')}\"\n"
            "    task(lambda: sql)()\n    @task\n    def run():\n        return sql\n"
            "NAMES = ['a']\nmake(NAMES)\nNAMES.append('b')",
            "pass",
        ),
        (
            "from google.cloud import bigquery\nJOB = bigquery.QueryJobConfig(destination='t')\n"
            "ROWS = bigquery.Client().query('select 1', job_config=JOB).result()",
            "return ROWS",
        ),
        (
            f"from airflow.operators.python import PythonOperator\n{READ}\nclass Late(PythonOperator):\n"
            "    def execute(self, context):\n        sync()\n        return super().execute(context)\n"
            "Late(task_id='a', python_callable=part)",
            "pass",
        ),
        (
            f"from airflow.operators.bash import BashOperator\n{ZONE}\n"
            "BashOperator(task_id='a', bash_command=\"echo {{ task.env['Z'] }}\", env={'Z': ZONE})",
            "pass",
        ),
    ],
)
def test_the_value_would_differ_in_a_task(top, body):
    assert outcome(top, body).changes == {}


CACHED = "import functools\n@functools.cache\ndef conf():\n    return {'env': 'a'}\n"
NAME = "NAME = Variable.get('zone') + "


@pytest.mark.parametrize(
    "top",
    [
        "graph = DAG('b')\nNAME = list(graph.task_ids) + [Variable.get('zone')]",
        f"{CACHED}{NAME}conf()['env'].upper()\nconf()['env'] = 'b'",
        f"{CACHED}CONF = conf()\n{NAME}CONF['env']\nconf().clear()",
        f"class Seq:\n    n = ''\ndef bump(owner=Seq):\n    owner.n += '1'\n{NAME}Seq.n\nbump()",
        "def safe(f):\n    def run():\n        try:\n            f()\n"
        "        except Exception:\n            pass\n"
        f"    return run\n{NAME}''\n@task\n@safe\ndef other():\n    return NAME",
        "from airflow.operators.bash import BashOperator\nNAME = 1\nWORDS = [Variable.get('zone', '')]\n"
        "BashOperator(task_id='a', bash_command='true', env={'A': ' '.join(WORDS) or 'none'})",
    ],
)
def test_a_later_run_would_see_something_else(top):
    assert outcome(top, "return NAME").changes == {}


def test_a_dags_id_is_fixed():
    assert outcome(f"graph = DAG('b')\n{NAME}graph.dag_id", "return NAME").changes


def test_a_session_keeps_the_request_that_logs_it_in():
    top = "import requests\nweb = requests.Session()\nFORM = web.get('login').text"
    moved = outcome(top, "return web.get('report').text").changes["dags/flow.py"]
    assert "web.get('login')" in moved.partition("def work")[2]


def test_rows_keep_their_position():
    top = "import sqlite3\nrows = sqlite3.connect('').execute('select 1')\n"
    top += "HEAD = next(rows)\nREST = list(rows)"
    assert "next(rows)" in outcome(top, "return REST").changes["dags/flow.py"].partition("def work")[2]


def test_a_look_up_is_not_hoisted_above_a_change_to_the_environment():
    top = "import os\nwith DAG('b'):\n    os.environ['AIRFLOW_VAR_N'] = '1'\n"
    top += "    for _ in 'ab':\n        range(int(Variable.get('n')))"
    assert "N = Variable.get" not in outcome(top, "pass").changes["dags/flow.py"]


@pytest.mark.parametrize(
    "body", ["PythonOperator(task_id='b', python_callable=take).execute(1)", "first.python_callable()"]
)
def test_a_callable_that_is_run_by_hand_keeps_one_connection(body):
    top = "import sqlite3\nfrom airflow.operators.python import PythonOperator\nLINK = sqlite3.connect('')\n"
    top += "def take():\n    LINK.commit()\nfirst = PythonOperator(task_id='a', python_callable=take)"
    assert "get_link().commit()" in outcome(top, body).changes["dags/flow.py"]


def test_a_mixin_of_a_subclass_keeps_an_attribute_from_becoming_a_property():
    top = "from airflow.models import BaseOperator\nclass Load(BaseOperator):\n"
    top += "    def __init__(self, **given):\n        super().__init__(**given)\n"
    top += (
        "        self.zone = Variable.get('a')\n    def execute(self, context):\n        return self.zone\n"
    )
    top += "class Sandbox:\n    zone = 'b'\nclass Both({}Load):\n    pass\nBoth(task_id='a')"
    assert outcome(top.format(""), "pass").changes
    assert not outcome(top.format("Sandbox, "), "pass").changes


def test_reading_a_defaultdict_changes_it():
    top = "import collections\nGROUPS = collections.defaultdict(list)\nSALES = GROUPS[Variable.get('a')]"
    assert outcome(top, "return SALES").changes == {}


def test_a_hoisted_name_avoids_computed_globals():
    top = "for name in ('N', 'M'):\n    globals()[name] = DAG(name, max_active_runs=int(Variable.get('n')))"
    assert "N_VALUE = Variable.get('n')" in outcome(top, "pass").changes["dags/flow.py"]


def test_a_property_does_not_capture_a_name_in_the_class_body():
    top = "from airflow.models import BaseOperator\nzone = 'g'\nclass Load(BaseOperator):\n"
    top += "    def __init__(self, **given):\n        super().__init__(**given)\n"
    top += "        self.zone = Variable.get('a')\n"
    top += "    def execute(self, context, other={}):\n        return self.zone, other\nLoad(task_id='a')"
    assert outcome(top.format("None"), "pass").changes
    assert not outcome(top.format("zone"), "pass").changes


@pytest.mark.parametrize(
    "change", ["M = A.reshape(2, 2)\nM[0, 0] = 1", "M = A[:2]\nM += 1", "M = numpy.exp(A, out=A)"]
)
def test_an_array_that_is_changed_through_a_view_stays(change):
    assert outcome(f"import numpy\nA = numpy.zeros(4)\n{change}", "return A.sum()").changes == {}


@pytest.mark.parametrize(("text", "is_early"), [("now", True), ("2024-01-01", False)])
def test_a_date_parser_may_read_the_clock(text, is_early):
    top = f"import pandas\nSTART = pandas.Timestamp('{text}')\ndef part():\n    return START"
    assert ("before the work" in outcome(top, "print(1)\nreturn part()").changes["dags/flow.py"]) == is_early


def test_a_list_is_not_extended_with_a_template():
    top = f"from airflow.operators.python import PythonOperator\n{ZONE}\nWORDS = []\nWORDS += ZONE\n"
    top += "PythonOperator(task_id='a', python_callable=print, op_args=[WORDS])"
    assert outcome(top, "pass").changes == {}


@pytest.mark.parametrize(("later", "is_moved"), [("", True), ("config.LIMIT = 2", False)])
def test_a_helper_reads_another_modules_setting_on_import(later, is_moved):
    helper = "import config\nimport pandas\nN = config.LIMIT\nclass Rows(pandas.DataFrame):\n    size = N\n"
    others = {"dags/config.py": "LIMIT = 1\n", "dags/rows.py": helper}
    changes = outcome(f"import config\nfrom rows import Rows\n{later}", "return Rows.size", others).changes
    assert ("    from rows import Rows" in changes.get("dags/flow.py", "")) == is_moved


def test_a_function_that_another_module_replaces_is_a_changing_input():
    others = {"dags/config.py": "def suffix():\n    return 'a'\n"}
    top = "import config\nNAME = Variable.get('zone') + config.suffix()\nconfig.suffix = str"
    assert outcome(top, "return NAME", others).changes == {}


@pytest.mark.parametrize(
    ("base", "use"),
    [
        ("airflow.sdk", "Chat()({})"),
        ("airflow.sdk", "Chat().notify({})"),
        ("airflow.sdk", "vendor.register(Chat())"),
        ("airflow.sdk", "Chat.notify(None, {})"),
        ("vendor", "DAG('more', on_failure_callback=Chat())"),
    ],
)
def test_a_notifier_may_run_while_the_file_is_parsed(base, use):
    notifier = "class Chat(BaseNotifier):\n    def notify(self, context):\n        print(ZONE)"
    top = f"import vendor\nfrom {base} import BaseNotifier\n{ZONE}\n{notifier}\n{use}"
    assert outcome(top, "pass").changes == {}


@pytest.mark.parametrize(
    "change", ["os.environ['AIRFLOW_VAR_ZONE'] = 'b'", "os.environ.update(more)", "dotenv.load_dotenv()"]
)
def test_a_later_line_may_put_the_variable_in_the_environment(change):
    assert_left_alone(f"import dotenv, os\n{ZONE}\n{change}", "return ZONE", "input-changes")
    assert_fixed(f"import dotenv, os\n{change}\n{ZONE}", "return ZONE")


@pytest.mark.parametrize("key", ["AIRFLOW_VAR_STOP", "TZ"])
def test_a_later_line_sets_something_else_in_the_environment(key):
    assert_fixed(f"import os\n{ZONE}\nos.environ['{key}'] = 'b'", "return ZONE")


@pytest.mark.parametrize(
    ("building", "is_fixed"),
    [
        ("self.seen = {}\n        self.seen['zone'] = zone", True),
        ("self.seen = {'by': {}}\n        self.seen['by']['zone'] = zone", True),
        ("self.seen = SHARED\n        self.seen['zone'] = zone", False),
        ("self.every.append(zone)", False),
        ("self.seen = {'by': SHARED}\n        self.seen['by']['zone'] = zone", False),
        ("seen = dict(SHARED)\n        seen['by']['zone'] = zone", False),
    ],
)
def test_a_constructor_may_change_only_what_it_has_made(building, is_fixed):
    source = f"class Source:\n    every = []\n    def __init__(self, zone):\n        {building}"
    top = f"SHARED = {{'by': {{}}}}\n{source}\nORDERS = Source(Variable.get('zone'))"
    assert bool(outcome(top, "print(ORDERS)").changes) is is_fixed


@pytest.mark.parametrize(("between", "is_fixed"), [("pass", True), ("OPTIONS['tier'] = 'b'", False)])
def test_a_parameter_s_default_is_an_input_too(between, is_fixed):
    top = f"""OPTIONS = {{'tier': 'a'}}
def make(options=OPTIONS):
    zone = Variable.get('zone') + options['tier']
    @task
    def show():
        print(zone)
    show()
with DAG('a'):
    make()
{between}"""
    assert bool(outcome(top, "pass").changes) is is_fixed


@pytest.mark.parametrize(
    ("body", "is_fixed"), [("pass", True), ("os.environ['AIRFLOW_VAR_ZONE'] = 'b'", False)]
)
def test_a_callback_does_not_first_ask_after_the_task_has_changed_the_environment(body, is_fixed):
    top = "import os\nZONE = Variable.get('zone', 'a')\n"
    top += f"@task(on_success_callback=lambda _: tell())\ndef other():\n    {body}"
    assert bool(outcome(f"{top}\ndef tell():\n    print(ZONE)", "pass").changes) is is_fixed


@pytest.mark.parametrize(
    ("made", "is_fixed"), [("{**BASE, 'z': ZONE}", False), ("{'tags': [], 'z': ZONE}", True)]
)
def test_a_name_for_a_part_of_a_copy_may_change_the_original(made, is_fixed):
    top = f"BASE = {{'tags': []}}\n{ZONE}\nmine = {made}\ntags = mine['tags']\ntags.append(1)\nmine['n'] = 1"
    assert bool(outcome(top, "return mine, tags").changes) == is_fixed


def test_a_macro_runs_before_a_task_reads_a_file():
    top = "import pathlib, vendor\nRATES = pathlib.Path('a').read_text()\n"
    assert outcome(top, "return RATES").changes
    assert not outcome(f"{top}DAG('b', user_defined_macros=vendor.MACROS)", "return RATES").changes


@pytest.mark.parametrize(
    ("top", "is_fixed"),
    [
        ("from state import part\nPath('a').write_text('new')", False),
        ("from state import part\nfrom writer import write\nwrite()", False),
        ("from state import part\nimport writes", False),
        ("Path('a').write_text('new')\nfrom state import part", True),
        ("import writes\nfrom state import part", True),
        ("from state import part\nfrom writer import write", True),
    ],
)
def test_another_file_of_the_parse_may_overwrite_what_was_read(top, is_fixed):
    others = {
        "dags/state.py": READ,
        "dags/writer.py": "def write():\n    open('a', 'w').close()\n",
        "dags/writes.py": "open('a', 'w').close()\n",
    }
    result = outcome(f"from pathlib import Path\n{top}", "return part()", others)
    assert ("dags/state.py" in result.changes) is is_fixed


@pytest.mark.parametrize(("block", "is_fixed"), [("redirect_stdout(out)", False), ("closing(out)", True)])
def test_what_a_statement_prints_is_not_moved_into_a_buffer(block, is_fixed):
    top = "import contextlib, io\ndef load():\n    print('loading')\n    return Variable.get('zone')\n"
    top += "ZONE = load()\ndef part():\n    return ZONE"
    body = f"out = io.StringIO()\nwith contextlib.{block}:\n    part()\n    return out.getvalue()"
    assert bool(outcome(top, body).changes) is is_fixed
