"""A fix leaves alone what the project's tests rely on, and nothing else."""

import pytest

from dagfix_codemods.settings import Settings
from tests.support import golden

DAG = """from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
{top}


def work():
    return {result}


with DAG("nightly", schedule=None):
    PythonOperator(task_id="work", python_callable=work)
    BashOperator(task_id="echo", bash_command={command})
"""
ZONE = 'ZONE = Variable.get("zone")'
#: One project for each kind of fix.
PROJECTS = {
    "import": {"dags/flow.py": DAG.format(top="import boto3", result="boto3.client('s3')", command="'a'")},
    "member": {"dags/flow.py": DAG.format(top="from boto3 import client", result="client", command="'a'")},
    "move": {"dags/flow.py": DAG.format(top=ZONE, result="ZONE", command="'a'")},
    "template": {"dags/flow.py": DAG.format(top=ZONE, result="1", command="f'echo {ZONE} done'")},
    "helper": {
        "dags/flow.py": DAG.format(top="import steps as lib", result="lib.go()", command="'a'"),
        "dags/steps.py": "import boto3\ndef go():\n    return boto3.client('s3')\n",
    },
    "named": {
        "dags/flow.py": DAG.format(top=ZONE, result="1", command="f'echo {ZONE} done'").replace(
            "    BashOperator(", "    echo = BashOperator("
        )
    },
    "constructor": {
        "dags/flow.py": "from airflow import DAG\nfrom ops import Op\n"
        "with DAG('nightly', schedule=None):\n    Op(task_id='work')\n",
        "dags/ops.py": "from airflow.hooks.base import BaseHook\nfrom airflow.models import BaseOperator\n"
        "class Op(BaseOperator):\n    def __init__(self, **kwargs):\n        super().__init__(**kwargs)\n"
        "        self.db = BaseHook.get_connection('db')\n"
        "    def execute(self, context):\n        return self.db.host\n",
    },
    "cache": {
        "dags/flow.py": "from airflow import DAG\nfrom steps import step\n"
        "with DAG('nightly', schedule=None):\n    for name in 'abc':\n        step(name)\n",
        "dags/steps.py": "from airflow.models import Variable\n"
        "from airflow.operators.empty import EmptyOperator\n"
        "def step(name):\n    return EmptyOperator(task_id=name, queue=Variable.get('zone', 'a'))\n",
    },
}
OTHER_DAG = "from airflow import DAG\nwith DAG('weekly', schedule=None):\n    pass\n"
HEAD = "import importlib.util, os, sys\nfrom unittest import mock\nimport pytest\n"
BAG = "from airflow.models import DagBag\n"
BAG_FIXTURE = f"{BAG}@pytest.fixture\ndef bag():\n    return DagBag()\n"
SUPPLYING_FIXTURE = (
    f"{BAG}@pytest.fixture\ndef bag():\n"
    "    with mock.patch.dict(os.environ, AIRFLOW_VAR_ZONE='a'), mock.patch.dict(sys.modules, boto3=1):\n"
    "        return DagBag()\n"
)
MODULE_FIXTURE = "@pytest.fixture\ndef it():\n    import flow\n    return flow\n"
TASK = "bag.dags['nightly'].get_task('work')"
ECHO = "bag.dags['nightly'].get_task('echo')"
GET = "'airflow.models.Variable.get'"
GET_FIXTURE = f"@pytest.fixture\ndef get():\n    with mock.patch({GET}) as it:\n        yield it\n"


def is_fixed(kind, test, conftest=""):
    suite = {"tests/test_it.py": f"{HEAD}{test}\n", "tests/conftest.py": HEAD + conftest}
    result = golden.fix({**PROJECTS[kind], "dags/weekly.py": OTHER_DAG, **suite}, Settings())
    assert result.problems == []
    return bool(result.changes)


#: The kind of fix, the test, and its conftest.py.
RELIES_ON_IT = {
    "runs-a-callable": ("move", f"def test(bag):\n    {TASK}.python_callable()", SUPPLYING_FIXTURE),
    "runs-a-task": ("move", f"def test(bag):\n    {TASK}.execute({{}})", SUPPLYING_FIXTURE),
    "runs-every-dag": (
        "move",
        "def test(bag):\n    [d.test() for d in bag.dags.values()]",
        SUPPLYING_FIXTURE,
    ),
    "runs-through-a-helper": (
        "move",
        f"def test(bag, go):\n    go({TASK})",
        f"{SUPPLYING_FIXTURE}@pytest.fixture\ndef go():\n    return lambda it: it.run()\n",
    ),
    "supplies-after-the-import": (
        "move",
        "import flow\ndef test(monkeypatch):\n"
        "    monkeypatch.setenv('AIRFLOW_VAR_ZONE', 'b')\n    flow.work()",
        "",
    ),
    "patches-the-class": (
        "move",
        "from airflow.models import Variable as V\nwith mock.patch.object(V, 'get'):\n    import flow\n"
        "def test():\n    flow.work()",
        "",
    ),
    "reads-the-constant-from-a-fixture": ("move", "def test(it):\n    assert it.ZONE", MODULE_FIXTURE),
    "reads-the-constant-by-a-string": (
        "move",
        "@pytest.mark.parametrize('name', ['ZONE'])\ndef test(it, name):\n    assert getattr(it, name)",
        MODULE_FIXTURE,
    ),
    "loads-by-path": (
        "move",
        "import runpy\ndef test():\n    assert runpy.run_path('dags/flow.py')['ZONE']",
        "",
    ),
    "stands-in-for-the-module": (
        "move",
        "def test(): ...",
        "sys.modules['flow'] = mock.Mock(ZONE='a')\n",
    ),
    "reads-a-field": (
        "template",
        f"def test(bag):\n    it = {TASK}\n    assert it.bash_command",
        BAG_FIXTURE,
    ),
    "reads-a-field-by-a-string": (
        "template",
        f"def test(bag):\n    assert getattr({TASK}, 'bash_command')",
        BAG_FIXTURE,
    ),
    "reads-every-field": (
        "template",
        f"def test(bag):\n    it = {TASK}\n    assert [getattr(it, name) for name in it.template_fields]",
        BAG_FIXTURE,
    ),
    "executes-unrendered": ("template", f"def test(bag):\n    {TASK}.execute({{}})", BAG_FIXTURE),
    "fakes-while-importing": (
        "import",
        "with mock.patch.dict(sys.modules, {'boto3': 1}):\n    import flow\ndef test():\n    flow.work()",
        "",
    ),
    "fakes-in-a-fixture": ("import", f"def test(bag):\n    {TASK}.python_callable()", SUPPLYING_FIXTURE),
    "patches-while-importing": (
        "member",
        "with mock.patch('boto3.client'):\n    import flow\ndef test():\n    flow.work()",
        "",
    ),
    "patches-through-a-fixture": (
        "import",
        "def test(it, monkeypatch):\n    monkeypatch.setattr(it.boto3, 'client', 1)",
        MODULE_FIXTURE,
    ),
    "patches-an-object": ("import", "def test(it):\n    mock.patch.object(it, 'boto3')", MODULE_FIXTURE),
    "patches-a-built-name": ("import", "AT = 'dags.flow'\ndef test():\n    mock.patch(f'{AT}.boto3')", ""),
    "supplies-from-a-file": (
        "move",
        "import dotenv\nwith mock.patch.dict(os.environ, dotenv.dotenv_values()):\n    from flow import work",
        "",
    ),
    "clears-the-environment": (
        "move",
        "os.environ['AIRFLOW_VAR_ZONE'] = 'a'\nfrom flow import work\nos.environ.clear()",
        "",
    ),
    "patches-a-function-s-globals": (
        "import",
        f"def test(bag):\n    mock.patch.dict({TASK}.python_callable.__globals__, boto3=1)",
        BAG_FIXTURE,
    ),
    "patches-a-function-s-module": (
        "import",
        f"def test(bag):\n    it = {TASK}.python_callable\n    mock.patch(f'{{it.__module__}}.boto3')",
        BAG_FIXTURE,
    ),
    "reads-fields-from-a-table": (
        "template",
        f"def test(bag):\n    for name in ['bash_command']:\n        assert getattr({TASK}, name)",
        BAG_FIXTURE,
    ),
    "counts-the-look-ups": (
        "move",
        f"{BAG}def test():\n    with mock.patch('airflow.models.Variable.get') as get:\n        DagBag()\n"
        "    get.assert_called_once()",
        "",
    ),
    "compares-a-snapshot": (
        "template",
        "from airflow.serialization.serialized_objects import SerializedDAG\n"
        "def test(bag, snapshot):\n    assert SerializedDAG.to_dict(bag.dags['nightly']) == snapshot",
        BAG_FIXTURE,
    ),
    "reloads": (
        "cache",
        "import flow\ndef test(monkeypatch):\n    monkeypatch.setenv('AIRFLOW_VAR_ZONE', 'b')\n"
        "    importlib.reload(flow)",
        "",
    ),
    "supplies-for-one-test": (
        "cache",
        "@pytest.fixture\ndef zone(monkeypatch):\n    monkeypatch.setenv('AIRFLOW_VAR_ZONE', 'b')\n"
        "def test_one(zone, bag):\n    assert bag.dags\ndef test_two(bag):\n    assert bag.dags",
        BAG_FIXTURE,
    ),
    "patches-through-an-alias": ("helper", "def test():\n    mock.patch('flow.lib.boto3.client')", ""),
    "reads-through-an-alias": ("helper", "import flow\ndef test():\n    assert flow.lib.boto3", ""),
    "reads-through-a-fixture-s-alias": ("helper", "def test(it):\n    assert it.lib.boto3", MODULE_FIXTURE),
    "builds-the-target-in-a-fixture": (
        "import",
        "def test(fake):\n    fake('boto3.client')",
        "@pytest.fixture\ndef fake(mocker):\n    return lambda name: mocker.patch('flow.' + name)\n",
    ),
    "imports-the-target-s-start": (
        "import",
        "from conftest import AT\ndef test():\n    mock.patch(f'{AT}.boto3.client')",
        "AT = 'flow'\n",
    ),
    "joins-the-target": (
        "import",
        "import flow\ndef test():\n    mock.patch('.'.join([flow.__name__, 'boto3', 'client']))",
        "",
    ),
    "asks-a-decorator-s-mock": (
        "move",
        f"{BAG}@mock.patch({GET})\ndef test(get):\n    DagBag()\n    assert get.called",
        "",
    ),
    "asks-a-fixture-s-mock": (
        "move",
        "def test(get, bag):\n    assert len(get.mock_calls) == 1",
        BAG_FIXTURE + GET_FIXTURE,
    ),
    "records-the-look-ups": (
        "move",
        f"{BAG}def test(monkeypatch):\n    keys = []\n"
        f"    monkeypatch.setattr({GET}, lambda key: keys.append(key))\n    DagBag()\n    assert keys",
        "",
    ),
    "asks-what-a-constructor-looked-up": (
        "constructor",
        f"{BAG}def test():\n    with mock.patch('airflow.hooks.base.BaseHook.get_connection') as get:\n"
        "        DagBag()\n    assert get.mock_calls",
        "",
    ),
    "renders-with-its-own-context": (
        "template",
        "def test(bag):\n    for it in bag.dags['nightly'].tasks:\n        it.render_template_fields({})",
        BAG_FIXTURE,
    ),
    "calls-any-method-of-a-task": ("template", f"def test(bag):\n    {ECHO}.describe()", BAG_FIXTURE),
    "calls-a-method-of-a-named-task": ("named", "import flow\ndef test():\n    flow.echo.dry_run()", ""),
    "calls-it-through-a-fixture": ("named", "def test(it):\n    it.echo.dry_run()", MODULE_FIXTURE),
    "mocks-the-operator": (
        "template",
        "def test():\n    with mock.patch('airflow.operators.bash.BashOperator') as made:\n"
        "        import flow\n    assert 'echo a' in str(made.mock_calls)",
        "",
    ),
    "searches-each-file": (
        "template",
        "import glob\ndef test():\n"
        "    assert any('Variable.get(' in open(path).read() for path in glob.glob('dags/*.py'))",
        "",
    ),
    "searches-the-file": (
        "template",
        "def test():\n    assert 'Variable.get(' in open('dags/flow.py').read()",
        "",
    ),
    "loads-twice": (
        "cache",
        f"{BAG}@pytest.mark.parametrize('zone', 'ab')\ndef test(zone, monkeypatch):\n"
        "    monkeypatch.setenv('AIRFLOW_VAR_ZONE', zone)\n"
        "    assert DagBag().dags['nightly'].get_task('a').queue == zone",
        "",
    ),
}


@pytest.mark.parametrize("name", RELIES_ON_IT)
def test_a_test_that_relies_on_the_code_keeps_it(name):
    kind, test, conftest = RELIES_ON_IT[name]
    assert is_fixed(kind, "") and not is_fixed(kind, test, conftest)


ONLY_LOADS = {
    "bag": ("def test(bag):\n    assert not bag.import_errors", SUPPLYING_FIXTURE),
    "conventions": (
        "def test(bag):\n    for name, dag in bag.dags.items():\n        dag.validate()\n"
        "        assert dag.tags and name.startswith('a') and dag.default_args.get('retries')\n"
        "        assert all(task.owner for task in dag.tasks)",
        SUPPLYING_FIXTURE,
    ),
    "assigns-fakes": (
        "from airflow.models import Variable\ndef fake(key, default=None, deserialize_json=False):\n"
        "    found = os.environ.get(key)\n    return found or default\n"
        "os.getenv = fake\nVariable.get = fake\n"
        "def test(bag):\n    assert os.path.exists('dags') and not bag.import_errors",
        BAG_FIXTURE,
    ),
    "schedule": (
        "def test(bag):\n    for dag in bag.dags.values():\n"
        "        assert dag.tasks and dag.next_dagrun_info(None) and dag.start_date.utcoffset()",
        BAG_FIXTURE,
    ),
    "each-file-by-path": (
        "import glob\n@pytest.mark.parametrize('path', glob.glob('dags/*.py'))\ndef test(path):\n"
        "    spec = importlib.util.spec_from_file_location('dag', path)\n"
        "    module = importlib.util.module_from_spec(spec)\n    spec.loader.exec_module(module)\n"
        "    print([each.tasks for each in vars(module).values()])",
        "os.environ['AIRFLOW_VAR_ZONE'] = 'a'\n",
    ),
    "runs-another-dag": ("def test(bag):\n    bag.get_dag('weekly').test()", SUPPLYING_FIXTURE),
    "does-not-use-the-fixture": ("def test(thing):\n    thing.execute().bash_command", SUPPLYING_FIXTURE),
}


@pytest.mark.parametrize("kind", PROJECTS)
@pytest.mark.parametrize("name", ONLY_LOADS)
def test_a_suite_that_only_loads_the_dag_blocks_nothing(name, kind):
    assert is_fixed(kind, *ONLY_LOADS[name])


@pytest.mark.parametrize("kind", ["move", "template", "constructor"])
def test_a_mock_that_is_only_set_up_blocks_nothing(kind):
    test = f"def test(get, bag):\n    get.return_value = 'a'\n    assert {TASK}.get_direct_relative_ids()"
    assert is_fixed(kind, test, BAG_FIXTURE + GET_FIXTURE)


def test_a_target_that_is_built_for_another_module_blocks_nothing():
    helper = "def fake(name):\n    return mock.patch(f'weekly.{name}')\n"
    assert is_fixed("import", f"import flow\n{helper}def test():\n    fake('boto3')")


@pytest.mark.parametrize("kind", ["import", "move"])
def test_values_and_fakes_that_last_block_nothing(kind):
    lasting = "os.environ['AIRFLOW_VAR_ZONE'] = 'a'\nsys.modules['boto3'] = mock.Mock()\n"
    assert is_fixed(kind, "import flow\ndef test():\n    flow.work()", lasting)


@pytest.mark.parametrize(("scope", "expected"), [("", True), ("(scope='session')", False)])
def test_an_autouse_fixture_serves_the_loads_that_follow_it(scope, expected):
    conftest = BAG_FIXTURE.replace("@pytest.fixture", f"@pytest.fixture{scope}")
    conftest += "@pytest.fixture(autouse=True)\ndef values(monkeypatch):\n"
    conftest += "    monkeypatch.setenv('AIRFLOW_VAR_ZONE', 'a')\n"
    assert is_fixed("move", f"def test(bag):\n    {TASK}.python_callable()", conftest) == expected
