"""A DAG appears by default only if Airflow, the project's policies and its tests are known to take it."""

import textwrap

import pytest

from dagfix_codemods import engine
from dagfix_codemods.analysis.index.project import Project
from dagfix_codemods.settings import Settings
from tests.support import airflow

HEAD = """from airflow import DAG
from airflow.decorators import dag
from airflow.models.baseoperator import chain
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import PythonOperator


def step(name, flow):
    return EmptyOperator(task_id=name, dag=flow)


def link(first, second):
    first >> second


"""
UNCALLED = HEAD + "@dag(schedule=None, tags=['x'])\ndef spare():\n    EmptyOperator(task_id='a')\n"


def loop(body, arguments="schedule=None"):
    lines = f"flow = DAG(f'load_{{name}}', {arguments})\na = step('a', flow)\nb = step('b', flow)\n{body}\n"
    turns = "for name, extra in (('old', 'Missing'), ('new', None)):\n"
    return HEAD + turns + textwrap.indent(lines, "    ")


def outcome(text, others=None):
    settings = Settings(rules=frozenset({"uncalled-dag", "unregistered-dag"}))
    project = Project({"dags/a.py": text, **(others or {})}, settings)
    [found] = engine.check(project, ["dags/a.py"]).findings
    return ("unsafe" if found.fix.unsafe else "fixed") if found.fix else str(found.refusal.cause)


VALID = {
    "no-edges": ("pass",),
    "name-used-again": ("a = step('c', flow)\na >> b",),
    "backwards": ("b >> a",),
    "lists": ("middle = [step(each, flow) for each in 'cd']\na >> middle >> b",),
    "chain": ("chain(a, [step('c', flow), step('d', flow)], b)",),
    "method": ("b.set_upstream(a)",),
    "inner-loop": ("for each in 'cd':\n    c = EmptyOperator(task_id=each, dag=flow)\n    a >> c >> b",),
    "result": ("b >> PythonOperator(task_id='c', op_args=[a.output], python_callable=len, dag=flow)",),
}
INVALID = {
    "cycle": ("a >> b\nif extra:\n    b >> a",),
    "cycle-leftwards": ("a >> b\nif extra:\n    a << b",),
    "cycle-by-method": ("a >> b\nif extra:\n    a.set_upstream(b)",),
    "cycle-by-chain": ("if extra:\n    chain(a, b, a)",),
    "cycle-in-a-helper": ("a >> b\nif extra:\n    link(b, a)",),
    "cycle-by-alias": ("c = a\nif extra:\n    a >> b >> c",),
    "cycle-by-rebinding": ("c = step('c', flow)\nif extra:\n    c = a\na >> b >> c",),
    "cycle-by-list": ("ends = [step('c', flow)]\nif extra:\n    ends.append(a)\na >> b >> ends",),
    "cycle-by-result": (
        "c = PythonOperator(task_id='c', op_args=[a.output], python_callable=len, dag=flow)\n"
        "if extra:\n    c >> a",
    ),
    "executor": ("EmptyOperator(task_id='c', executor=extra, dag=flow)",),
    "executor-set-later": ("a.executor = extra",),
    "executor-by-default": ("pass", "schedule=None, default_args={'executor': extra}"),
    "setup": (
        "if extra:\n    a.as_setup() >> EmptyOperator(task_id='c', trigger_rule='all_done', dag=flow)",
    ),
}


@pytest.mark.parametrize("name", VALID | INVALID)
def test_a_loop_s_dags_are_kept_only_if_they_are_known_to_be_valid(name):
    assert outcome(loop(*(VALID | INVALID)[name])) == ("fixed" if name in VALID else "would-fail")


def test_real_airflow_takes_just_the_dags_that_are_kept():
    texts = {name: loop(*each) for name, each in (VALID | INVALID).items()}
    kept = [f"{text}    globals()[flow.dag_id] = flow\n" for text in texts.values()]
    trees = [airflow.tree({"dags/a.py": text}) for text in (*texts.values(), *kept)]
    with airflow.session(2) as session:
        fails = [bool(each.files["dags/a.py"].error) for each in session.observe(trees)]
    assert not any(fails[: len(texts)])
    assert {name for name, failed in zip(texts, fails[len(texts) :], strict=True) if failed} == INVALID.keys()


SETTINGS = "config/airflow_local_settings.py"


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (SETTINGS, "def dag_policy(dag):\n    assert dag.owner != 'airflow'\n", "unsafe"),
        (SETTINGS, "def dag_policy(dag):\n    dag.is_paused_upon_creation = False\n", "unsafe"),
        (SETTINGS, "def task_policy(task):\n    check(task)\n", "unsafe"),
        (SETTINGS, "from company.rules import strict as dag_policy\n", "unsafe"),
        (
            "plugins/rules.py",
            "class Rules:\n    @hookimpl\n    def dag_policy(self, dag):\n        1 / 0\n",
            "unsafe",
        ),
        ("values.yaml", "airflowLocalSettings: |\n  def dag_policy(dag):\n    check(dag)\n", "unsafe"),
        (SETTINGS, "def task_policy(task):\n    task.queue = 'main'\n", "fixed"),
        (SETTINGS, "# no dag_policy yet\n", "fixed"),
    ],
)
def test_a_policy_may_object(path, text, expected):
    assert outcome(UNCALLED, {path: text}) == outcome(loop("pass"), {path: text}) == expected


SUITE = """import pytest
from airflow import DAG
from airflow.models import DagBag


@pytest.fixture
def bag():
    return DagBag("dags")


def test_dags(bag):
"""
HOLD = [
    "count = len(bag.dags)\nassert count > 1\nself.assertIn('etl', bag.dags)",
    "assert all(bag.dags[name] is not None for name in bag.dag_ids)",
    "assert not bag.import_errors, f'of {len(bag.dags)}'",
    "assert len(bag.import_errors) == 0\nassert bag.dags",
    "assert len(bag.dags) >= 3\nassert bag.size() > 0",
    "assert 'etl' in bag.dags\nassert len(bag.get_dag('etl').tasks) == 2",
    "for name, each in bag.dags.items():\n    assert each is not None, name\n    check_cycle(each)",
    "for name in bag.dag_ids:\n    assert bag.get_dag(name) is not None",
    "assert all(each.tags for each in bag.dags.values())",
    "import a\nfor each in [v for v in vars(a).values() if isinstance(v, DAG)]:\n    check_cycle(each)",
]
MAY_FAIL = [
    "assert len(bag.dags) == 1",
    "assert bag.size() < 2\nassert bag.get_dag('etl')",
    "assert set(bag.dag_ids) == {'etl'}",
    "assert 'spare' not in bag.dags",
    "assert bag.get_dag('spare') is None",
    "assert all(each.description for each in bag.dags.values())",
    "for each in bag.dags.values():\n    assert len(each.tags) > 1",
    "for each in bag.dags.values():\n    assert each.default_args['retries']",
    "for name in bag.dag_ids:\n    assert name.startswith('team')",
    "for name in bag.dag_ids:\n    assert bag.get_dag(name).description",
    "[only] = bag.dags.values()",
    "assert sum(each.dag_num for each in bag.dagbag_stats) == 1",
    "company.check(bag)",
    "import a\nassert sum(isinstance(v, DAG) for v in vars(a).values()) == 1",
    "count = 0\nfor _ in bag.dags:\n    count += 1\nassert count == 1",
    "assert not any(each.tags for each in bag.dags.values())",
    "assert all(each.catchup is False for each in bag.dags.values())",
    "import a\nassert len([v for v in vars(a).values() if isinstance(v, DAG)]) == 1",
]


@pytest.mark.parametrize("body", HOLD + MAY_FAIL)
def test_a_test_may_notice(body):
    suite = {"tests/test_dags.py": SUITE + textwrap.indent(body, "    ") + "\n"}
    assert outcome(UNCALLED, suite) == ("fixed" if body in HOLD else "unsafe")
