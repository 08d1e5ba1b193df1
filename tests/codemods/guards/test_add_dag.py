"""A call of a `@dag` function is added only if every Airflow of the project is known to load the result."""

import textwrap

import pytest

from dagfix_codemods.settings import Settings, Version
from tests.support import airflow, golden

HEAD = """from datetime import datetime, timedelta

from airflow.decorators import dag, task, task_group
from airflow.models.baseoperator import BaseOperator, chain
from airflow.operators.bash import BashOperator
from airflow.operators.datetime import BranchDateTimeOperator
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import PythonOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.utils.task_group import TaskGroup
from airflow.utils.trigger_rule import TriggerRule

LIMITS = {"low": 1}
SLOTS = str(2)
if not LIMITS:
    NOTE = "none"


class Copy(BaseOperator):
    def __init__(self, *, source, **kwargs):
        super().__init__(**kwargs)
        self.source = source


class Urgent(BaseOperator):
    def __init__(self, *, weight="high", **kwargs):
        super().__init__(priority_weight=weight, **kwargs)


@task
def add(number, ds):
    return number + 1


def step(name):
    return EmptyOperator(task_id=name)


@dag(schedule=None)
def live():
    EmptyOperator(task_id="a")


live()
"""


def program(body, arguments="schedule=None"):
    return f"{HEAD}\n\n@dag({arguments})\ndef spare():\n{textwrap.indent(body, '    ')}\n"


def fix(text, path="dags/a.py", others=None, **settings):
    return golden.fix({path: text, **(others or {})}, Settings(rules=frozenset({"uncalled-dag"}), **settings))


LOADS = {
    "operators": "BashOperator(task_id='a', bash_command='a', retry_delay=timedelta(1)) >> step('b')",
    "own-operator": "Copy(task_id='a', source='b', trigger_rule=TriggerRule.ALL_DONE)",
    "stored-argument": "BashOperator(task_id='a', bash_command='a', env={'A': SLOTS}, cwd='b')",
    "own-operator-passes-a-number-up": "Urgent(task_id='a', weight=1)",
    "taskflow": "add.override(task_id='b', retries=LIMITS['low'])(add(1))",
    "mapped": "add.expand(number=[1])\nBashOperator.partial(task_id='a').expand(bash_command=['a'])",
    "nested": "@task(retries=1, multiple_outputs=True)\ndef two():\n    import absent\nadd(two()['a'])",
    "groups": "for name in 'ab':\n    with TaskGroup(name):\n        EmptyOperator(task_id='a')",
    "group-twice": "@task_group\ndef part():\n    step('a')\npart() >> part()",
    "sensor": "@task.sensor(soft_fail=True, timeout=9)\ndef wait():\n    pass\nwait()",
    "wiring": "chain(*[step(f'part_{n}') for n in range(2)])",
    "callable": "PythonOperator(task_id='a', python_callable=step, op_args=['a'.upper()])",
}
#: The body, and the arguments of `@dag`.
BREAKS = {
    "removed-argument": ("PythonOperator(task_id='a', python_callable=step, provide_context=True)",),
    "misspelt-argument": ("BashOperator(task_id='a', bash_command='a', retry=1)",),
    "missing-argument": ("BashOperator(task_id='a')",),
    "positional-argument": ("EmptyOperator('a')",),
    "own-operator-lacks-one": ("Copy(task_id='a')",),
    "own-operator-passes-one-on": ("Copy(task_id='a', source='b', target='c')",),
    "decorator-argument": ("@task(retry=1)\ndef one():\n    pass\none()",),
    "mapped-argument": ("BashOperator.partial(task_id='a', bash_command='a').expand(command=['a'])",),
    "helper-argument": ("def make():\n    return EmptyOperator(task_id='a', sla_seconds=1)\nmake()",),
    "context-comes-first": ("@task\ndef one(ds, table):\n    pass\none(table='a')",),
    "context-has-a-default": ("@task\ndef one(ds='a'):\n    pass\none()",),
    "context-is-mapped": ("@task\ndef one(ds=None):\n    pass\none.expand(ds=['a'])",),
    "task-lacks-an-argument": ("add()",),
    "id-with-a-space": ("EmptyOperator(task_id='load data')",),
    "id-in-a-loop": ("for _ in 'ab':\n    EmptyOperator(task_id='a')",),
    "callable-is-called": ("PythonOperator(task_id='a', python_callable=str(1))",),
    "list-to-list": ("[step('a')] >> [step('b')]",),
    "missing-key": ("EmptyOperator(task_id='a', retries=LIMITS['high'])",),
    "result-is-unpacked": ("low, high = add(1)",),
    "result-is-looped-over": ("for each in add(1):\n    add(each)",),
    "result-in-arithmetic": ("add(add(1) * 2)",),
    "uncalled-task-in-an-edge": ("step('a') >> add",),
    "helper-returns-nothing": ("def make():\n    step('a')\nstep('b') >> make()",),
    "number-from-nothing": ("for n in range(int(LIMITS.get('high'))):\n    add(n)",),
    "cycle": ("one = add(1)\nadd(one) >> one",),
    "cycle-through-a-group": ("with TaskGroup('g') as g:\n    a = step('a')\ng >> step('b') >> a",),
    "id-twice-through-a-helper": ("step('a')\nstep('a')",),
    "mapped-over-a-key": ("add.expand(number=add(1)['rows'])",),
    "id-of-a-decorator": ("@task(task_id='a')\ndef one():\n    pass\none()\nstep('a')",),
    "id-of-a-group": ("@task_group\ndef part():\n    step('a')\npart()\nstep('part')",),
    "stated-id-of-a-group": ("@task_group(group_id='b')\ndef part():\n    step('a')\npart()\nstep('b')",),
    "decorator-of-a-provider": ("@task.docker(image='a')\ndef one():\n    pass\none()",),
    "unknown-mode": ("@task.sensor(mode='later')\ndef wait():\n    pass\nwait()",),
    "text-for-a-number": ("EmptyOperator(task_id='a', pool_slots=SLOTS)",),
    "name-of-a-branch": ("EmptyOperator(task_id='a', doc=NOTE)",),
    "annotation-of-a-branch": ("@task\ndef one(a: NOTE = 1):\n    pass\none()",),
    "mapped-over-a-number": ("add.expand(number=3)",),
    "read-before-it-is-made": ("step('a') >> late\nlate = step('b')",),
    "removed-rule": ("EmptyOperator(task_id='a', trigger_rule=TriggerRule.DUMMY)",),
    "unknown-method": ("step('a').set_queue('b')",),
    "wrong-type": ("EmptyOperator(task_id='a', execution_timeout=60)",),
    "value-that-a-provider-checks": (
        "TriggerDagRunOperator(task_id='a', trigger_dag_id='b', failed_states=['no'])",
    ),
    "one-of-two-is-needed": (
        "BranchDateTimeOperator(task_id='a', follow_task_ids_if_true='b', follow_task_ids_if_false='c', "
        "target_lower=None, target_upper=None)",
    ),
    "own-operator-passes-text-up": ("Urgent(task_id='a')",),
    "argument-of-a-group": ("with TaskGroup('g', retries=1):\n    step('a')",),
    "default-of-a-group": ("with TaskGroup('g', default_args={'pool_slots': 0}):\n    step('a')",),
    "default-of-the-dag": ("step('a')", "schedule=None, default_args={'pool_slots': SLOTS}"),
    "value-of-the-dag": ("pass", "schedule=None, tags=[1]"),
    "bad-schedule": ("pass", "schedule='61 * * * *', start_date=datetime(2025, 1, 1), catchup=False"),
    "dag-argument": ("pass", "schedule_interval=None"),
    "no-start-date": ("pass", "schedule='@daily', catchup=False"),
}


@pytest.mark.parametrize("name", LOADS)
def test_the_call_is_added(name):
    assert fix(program(LOADS[name])).changes["dags/a.py"].endswith("\nspare()\n")


@pytest.mark.parametrize("name", BREAKS)
def test_a_call_that_could_break_the_file_is_not(name):
    result = fix(program(*BREAKS[name]))
    assert result.changes == {} and len(result.findings) == 1


def test_real_airflow_loads_just_the_calls_that_are_added():
    texts = {name: program(body) for name, body in LOADS.items()} | {
        n: program(*b) for n, b in BREAKS.items()
    }
    trees = [airflow.tree({"dags/a.py": f"{text}\n\nspare()\n"}) for text in texts.values()]
    broken = {
        name
        for major in (2, 3)
        for name, seen in zip(texts, airflow.observe(major, trees, forks=False), strict=True)
        if seen.files["dags/a.py"].error
    }
    assert broken == BREAKS.keys()


@pytest.mark.parametrize(
    ("call", "is_added"),
    [
        ("S3DeleteObjectsOperator(task_id='a', bucket='b')", False),
        ("S3CreateBucketOperator(task_id='a', bucket_name='b')", True),
    ],
)
def test_a_provider_s_constructor_may_want_an_optional_argument(call, is_added):
    head = f"from airflow.providers.amazon.aws.operators.s3 import {call.partition('(')[0]}\n"
    assert bool(fix(head + program(call)).changes) is is_added


LOAD_TEST = "from airflow.models import DagBag\ndef test():\n    assert not DagBag('dags').import_errors\n"


@pytest.mark.parametrize(
    ("body", "is_added", "is_added_under_a_test"),
    [
        ("step('a')", True, True),
        ("for name in os.getenv('TABLES', '').split():\n    step(name)", True, False),
        ("EmptyOperator(task_id='a', retries=LIMITS['high'])", False, False),
    ],
)
def test_a_file_with_no_working_dag_may_still_be_loaded_by_a_test(body, is_added, is_added_under_a_test):
    text = "import os\n" + program(body).replace("\nlive()\n", "").replace("@dag(schedule=None)\n", "", 1)
    assert bool(fix(text).changes) is is_added
    assert bool(fix(text, others={"tests/test_dags.py": LOAD_TEST}).changes) is is_added_under_a_test


def test_a_dag_with_the_usual_settings_is_added():
    arguments = (
        "schedule='@daily', start_date=datetime(2025, 1, 1), catchup=False, tags=['a'], params={'a': 1}, "
    )
    arguments += "doc_md=__doc__, default_args={'retries': 1, 'retry_delay': timedelta(1), 'team': SLOTS}"
    assert fix(program("step('a') >> add(1)", arguments)).changes


@pytest.mark.parametrize(("default", "is_added"), [("datetime(2025, 1, 1)", False), ("'2025-01-01'", True)])
def test_a_parameter_s_default_must_be_json(default, is_added):
    assert bool(fix(program("add(since)").replace("spare()", f"spare(since={default})")).changes) is is_added


def test_an_argument_is_judged_by_the_project_s_version():
    text = program("EmptyOperator(task_id='a', owner='b')", "schedule_interval=None")
    assert [bool(fix(text, airflow=(Version(major),)).changes) for major in (2, 3)] == [True, False]


def test_an_example_outside_the_dag_folder_is_left_alone():
    result = fix(program("pass"), "examples/a.py", {"dags/b.py": HEAD.replace("live", "other")})
    assert (result.changes, result.findings[0].refusal.cause) == ({}, "outside-dag-folder")


@pytest.mark.parametrize(
    "loader",
    [
        "for name in os.listdir('.'):\n    getattr(importlib.import_module(name[:-3]), name[:-3])()",
        "importlib.import_module(os.environ['MODULE'])",
    ],
)
def test_a_file_that_a_loader_may_reach_is_left_alone(loader):
    others = {"dags/load.py": f'"""Airflow DAGs."""\nimport importlib, os\n{loader}\n'}
    assert fix(program("pass"), others=others).changes == {}


def test_a_function_that_data_names_is_left_alone():
    assert fix(program("pass"), others={"dags/jobs.json": '{"factory": "a.spare"}'}).changes == {}


BUILDS = "from airflow import DAG\ndef make0(name):\n    with DAG(name, schedule=None):\n        pass\n"
DEEP = "".join(f"def make{n + 1}(name):\n    make{n}(name)\n" for n in range(9)) + "make9('spare')\n"
MANY = f"for name in {[f'a{n}' for n in range(200)]}:\n    make0(name)\n" * 10 + "make0('spare')\n"


@pytest.mark.parametrize("calls", [DEEP, MANY], ids=["deep", "many"])
def test_a_dag_past_the_bounds_of_the_search_may_have_the_same_id(calls):
    assert not fix(program("step('a')"), others={"dags/b.py": BUILDS + calls}).changes
