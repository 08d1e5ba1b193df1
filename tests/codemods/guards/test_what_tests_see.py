"""A suite that passes still does: what it may see of a task, and what it may share or skip."""

import textwrap

import pytest

from tests.support.one_task import ZONE, outcome

TEMPLATED = """from airflow.operators.bash import BashOperator
step = BashOperator(task_id='a', bash_command='true', cwd='/', env={'ZONE': Variable.get('zone')})"""
HEAD = """import contextlib, copy, importlib, json, operator, pickle, pytest, vendor
from unittest import mock
from airflow.models import DagBag, Variable
from airflow.serialization.serialized_objects import SerializedDAG
"""


def changes(top, body, test, more=None):
    return outcome(top, body, {"tests/test_flow.py": HEAD + test, **(more or {})}).changes


def looking(code):
    start = "def test():\n    dag = DagBag().dags['flow']\n    for task in dag.tasks:\n"
    return f"{start}{textwrap.indent(code, ' ' * 8)}\n"


@pytest.mark.parametrize(
    "test",
    [
        looking("assert 'north' in str(task.__dict__)"),
        looking("assert task.partial_kwargs"),
        looking("assert task.expand_input.value"),
        looking("assert task._BaseOperator__init_kwargs"),
        looking("assert task.output.operator"),
        looking("assert 'north' in str(vars(task))"),
        looking("assert b'north' in pickle.dumps(task)"),
        looking("assert vars(copy.copy(task))"),
        looking("assert list(map(vars, dag.tasks))"),
        looking("assert operator.attrgetter(input())(task)"),
        looking("assert getattr(task, '__dict__')"),
        looking("vendor.snapshot(task)"),
        looking("assert sorted(dag.tasks, key=lambda each: str(vars(each)))"),
        looking("assert 'north' in json.dumps(SerializedDAG.to_dict(dag))"),
        looking("seen = []\nseen.append(task)\nassert vars(seen[0])"),
        looking("assert fields(task)") + "def fields(of):\n    return vars(of)\n",
        "def test():\n    assert vars(DagBag().dags['flow'].task_group.children['a'])\n",
        "def test():\n    assert vars(DagBag().dags['flow'].topological_sort()[0])\n",
        "def test():\n    assert vars(getattr(DagBag().dags['flow'], 'tasks')[0])\n",
        "def test():\n    assert vars(DagBag().dags['flow'].test().get_task_instance('a').task)\n",
        "import flow\ndef test():\n    assert vars(flow.step)\n",
        "@pytest.fixture\ndef one():\n    return DagBag().dags['flow'].get_task('a')\n"
        "def test(one):\n    assert vars(one)\n",
        "@pytest.mark.parametrize('one', DagBag().dags['flow'].tasks)\n"
        "def test(one):\n    assert vars(one)\n",
    ],
)
def test_a_use_of_a_task_that_is_not_known_may_show_a_template(test):
    assert not changes(TEMPLATED, "pass", test)


@pytest.mark.parametrize(
    "code",
    [
        "assert task.retries >= 1 and task.owner != 'airflow', f'{task} in {dag.dag_id}'",
        "assert task.cwd == '/' and isinstance(task, object) and type(task).__name__",
        "assert {each.task_id for each in task.downstream_list} == set() and len(dag.tasks) == 2",
        "assert sorted(dag.task_dict) == [x.task_id for x in sorted(dag.tasks, key=lambda t: t.task_id)]",
        "for name, each in dag.task_dict.items():\n    assert name.islower() and each.upstream_task_ids",
        "for name in ('owner', 'pool'):\n    assert getattr(task, name)",
        "assert dag.catchup is False and dag.timetable.summary and dag.get_task('a') in dag.roots",
        "json.dumps(SerializedDAG.to_dict(dag))",
        "dag.test()",
    ],
)
def test_a_look_at_structure_shows_none(code):
    assert changes(TEMPLATED, "pass", looking(code))


@pytest.mark.parametrize(("line", "is_fixed"), [("pass", True), ("_comps = {'task_id', 'env'}", False)])
def test_equality_looks_at_a_field_only_if_the_class_says_so(line, is_fixed):
    top = TEMPLATED.replace("step = BashOperator", f"class Step(BashOperator):\n    {line}\nstep = Step")
    test = looking("assert task == flow.Step(task_id='a', bash_command='true', env={'ZONE': 'north'})")
    assert bool(changes(top, "pass", f"import flow\n{test}")) is is_fixed


@pytest.mark.parametrize("place", ["tests/conftest.py", "tests/test_other.py"])
@pytest.mark.parametrize(
    "stub",
    ["Variable.get = lambda key: 'north'", "mock.patch.object(Variable, 'get', lambda key: 'a').start()"],
)
def test_a_run_renders_a_template_past_the_suite_s_stub(place, stub):
    more = {place: f"{HEAD}{stub}\ndef test_other(): ...\n"}
    assert not changes(TEMPLATED, "pass", "def test():\n    DagBag().dags['flow'].test()\n", more)
    assert changes(TEMPLATED, "pass", "def test():\n    assert not DagBag().import_errors\n", more)


RUNS = "def test():\n    flow.work.function()\n"
MOVES = {"import torch": "torch.ones(1)", ZONE: "print(ZONE)", "TEXT = open('/a').read()": "print(TEXT)"}


@pytest.mark.parametrize("top", MOVES)
@pytest.mark.parametrize(
    "test",
    [
        f"flow = pytest.importorskip('flow')\n{RUNS}",
        f"try:\n    import flow\nexcept Exception:\n    pytest.skip(allow_module_level=True)\n{RUNS}",
        f"flow = None\nwith contextlib.suppress(Exception):\n    import flow\n{RUNS}",
        "def load():\n    return importlib.import_module('flow')\n"
        f"try:\n    flow = load()\nexcept Exception:\n    flow = None\n{RUNS}",
        "def test():\n    dag = DagBag().dags.get('flow')\n"
        "    if dag is None:\n        pytest.skip()\n    dag.test()\n",
        "def test():\n    with pytest.raises(Exception):\n        import flow\n",
    ],
)
def test_an_import_must_still_fail_for_a_test_that_counts_on_it(top, test):
    assert not changes(top, MOVES[top], test)


@pytest.mark.parametrize("top", MOVES)
@pytest.mark.parametrize(
    "test",
    [
        f"pytest.importorskip('airflow')\nimport flow\n{RUNS}",
        f"try:\n    import flow\nexcept Exception as error:\n    pytest.fail(str(error))\n{RUNS}",
        "@pytest.fixture\ndef quiet():\n    yield contextlib.nullcontext()\n"
        "def test(quiet):\n    with quiet:\n        import flow\n    flow.work.function()\n",
        "def test():\n    assert pytest.importorskip('flow').work\n",
    ],
)
def test_other_guards_of_a_test_s_import_are_no_obstacle(top, test):
    assert changes(top, MOVES[top], test)


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("import sqlite3\nDB = sqlite3.connect(':memory:')", "DB.execute('create table t (a)')"),
        ("SEEN = Variable.get('seen', deserialize_json=True)", "SEEN.append(1)"),
    ],
)
def test_tasks_that_a_test_runs_in_one_process_still_share_what_they_change(top, body):
    alone = outcome(top, body).changes["dags/flow.py"]
    tested = changes(top, body, f"import flow\n{RUNS}").get("dags/flow.py", "@lru_cache")
    assert ("@lru_cache" in alone, "@lru_cache" in tested) == (False, True)


@pytest.mark.parametrize(
    ("pattern", "is_fixed"), [(r"var\.value\.(\w+)", False), ("{{", False), ("TODO", True)]
)
def test_no_template_is_written_where_a_test_searches_the_text_for_them(pattern, is_fixed):
    test = (
        "import pathlib, re\ndef test():\n    for file in pathlib.Path('dags').glob('*.py'):\n"
        f"        found = re.findall(r'{pattern}', file.read_text())\n        assert not found\n"
    )
    assert bool(changes(TEMPLATED, "pass", test)) == is_fixed
