"""An annotation is left as text only if nothing is known to need its names."""

import pytest

from dagfix_codemods.settings import Settings, Version
from tests.support import golden
from tests.support.one_task import causes, flow, outcome

CLEAN = "import pandas\ndef clean(rows: pandas.Series) -> pandas.Series:\n    return rows\n"
METHOD = "import acme\nimport pandas\n%s\n    def clean(self, rows: pandas.Series):\n        return rows\n"


@pytest.mark.parametrize(
    ("top", "body"),
    [
        (CLEAN, "return clean([])"),
        (CLEAN, "return sorted([], key=clean)"),
        (CLEAN, "return frame.apply(clean)"),
        (CLEAN + "task(multiple_outputs=False)(clean)", "pass"),
        (
            CLEAN + "from airflow.operators.python import PythonOperator as P\nP(python_callable=clean)",
            "pass",
        ),
        (METHOD % "class Step:", "return Step().clean([])"),
        (METHOD % "class Step(dict):\n    SIZE = 1", "return Step.SIZE"),
    ],
)
def test_quoted(top, body):
    assert 'rows: "pandas.Series"' in outcome(top, body).changes["dags/flow.py"]


@pytest.mark.parametrize(
    ("top", "body"),
    [
        (CLEAN + "import acme", "acme.register(clean)"),
        (CLEAN, "app.command()(clean)"),
        (CLEAN + "list(map(task, [clean]))", "pass"),
        (
            "import pandas\nclass Jobs:\n    def clean() -> pandas.Series: ...\ntask(getattr(Jobs, NAME))",
            "pass",
        ),
        (CLEAN + "import inspect", "return str(inspect.signature(clean))"),
        (CLEAN + "task(clean, **OPTIONS)", "pass"),
        (CLEAN + "task(pool='p')(clean)", "pass"),
        (CLEAN.replace("-> pandas.Series", "-> pandas.Index") + "task(clean)", "pass"),
        (CLEAN + "task.virtualenv(pool='p')(clean)", "pass"),
        (METHOD % "class Step(acme.DoFn):", "return Step()"),
        (METHOD % "class Step(dict):", "return acme.register(Step.__dict__)"),
        (METHOD % "@acme.checked\nclass Step:", "return Step()"),
    ],
)
def test_left_alone(top, body):
    assert causes(outcome(top, body)) == {"annotation-is-read"}


def test_another_file_may_read_it():
    others = {"dags/docs.py": "import flow\nTYPES = flow.clean.__annotations__\n"}
    assert causes(outcome(CLEAN, "return clean([])", others)) == {"annotation-is-read"}


HINTS = "from typing import get_type_hints\ndef hints(function):\n    return get_type_hints(function)\n"
OF_A_TASK = "from hints import hints\ndef task_policy(task):\n    hints(task.python_callable)\n"
BY_SIGNATURE = (
    "import flow, inspect\ndef test():\n    assert inspect.signature(flow.clean).return_annotation\n"
)
IN_A_BAG = "from airflow.models import DagBag\ndef test():\n    assert check(DagBag().dags, get_type_hints)\n"


@pytest.mark.parametrize(
    ("top", "others", "is_read"),
    [
        ("import hints\n", {}, True),
        ("", {"config/airflow_local_settings.py": OF_A_TASK}, True),
        ("", {"tests/test_types.py": IN_A_BAG}, True),
        ("", {"tests/test_types.py": BY_SIGNATURE}, True),
        ("", {"tests/test_types.py": "import hints\ndef test():\n    hints.hints(len)\n"}, False),
        ("", {}, False),
    ],
)
def test_a_file_that_does_not_import_it_may_read_it(top, others, is_read):
    result = outcome(top + CLEAN, "return clean([])", {"dags/hints.py": HINTS, **others})
    assert ("annotation-is-read" in causes(result)) is is_read


def test_before_2_7_a_task_evaluates_the_types_of_its_parameters():
    top = "import pandas\n@task\ndef clean(rows: pandas.Series) -> int:\n    return 1\n"
    assert causes(outcome(top, "pass", airflow=(Version(2, 5),))) == {"old-airflow"}
    assert outcome(top, "pass", airflow=(Version(2, 7),)).changes


JOBS = "import acme, pandas\nclass Jobs:\n    @staticmethod\n    def clean(rows: pandas.Series): ...\n"


@pytest.mark.parametrize(
    ("body", "is_read"),
    [
        ("acme.register(Jobs)", True),
        ("acme.register(vars(Jobs)[NAME])", True),
        ("acme.register(Jobs.__dict__[NAME])", True),
        ("def kinds():\n    return [Jobs]\nacme.register(kinds()[0])", True),
        ("Jobs.clean([])", False),
        ("return isinstance(acme.load(), Jobs), Jobs.__name__", False),
        ("def kinds():\n    return {'a': Jobs}\nkinds()['a']()", False),
    ],
)
def test_whoever_gets_a_class_may_read_its_methods(body, is_read):
    assert ("annotation-is-read" in causes(outcome(JOBS, body))) == is_read


@pytest.mark.parametrize(
    ("body", "is_read"),
    [
        ("acme.register(Jobs())", True),
        ("jobs = [Jobs()]\nacme.register(tools=jobs)", True),
        ("acme.register(type(Jobs()))", True),
        ("acme.register(Jobs().__class__)", True),
        ("class Agent(Jobs):\n    def __init__(self):\n        acme.register(self)\nAgent()", True),
        ("class Agent(Jobs, acme.Toolkit): ...\nAgent()", True),
        ("jobs = Jobs()\nprint(jobs)\njobs.clean([])", False),
        ("import pickle\npickle.dumps(Jobs())", False),
    ],
)
def test_so_may_whoever_gets_an_instance(body, is_read):
    assert ("annotation-is-read" in causes(outcome(JOBS, body))) == is_read


@pytest.mark.parametrize(("use", "is_read"), [("kind()", False), ("acme.register(kind)", True)])
def test_a_class_is_followed_into_a_task_s_function(use, is_read):
    top = f"{JOBS}from airflow.operators.python import PythonOperator\ndef run(kind):\n    {use}\n"
    top += "PythonOperator(task_id='a', python_callable=run, op_kwargs={'kind': Jobs})"
    assert ("annotation-is-read" in causes(outcome(top, "pass"))) == is_read


@pytest.mark.parametrize(
    "top",
    [
        "def timed(work):\n    return lambda: work()\n"
        "@task\n@timed\ndef sums() -> dict[int, pandas.Series]: ...",
        "import typing\nif typing.TYPE_CHECKING:\n    from years import Year\n"
        "@task\ndef sums() -> dict[Year, pandas.Series]: ...",
    ],
)
def test_outputs_that_airflow_could_not_infer_are_not_stated(top):
    assert causes(outcome(f"import pandas\n{top}", "pass")) == {"annotation-is-read"}


def with_lazy_annotations(top):
    text = "from __future__ import annotations\n" + flow(f"import functools, pandas\n{top}", "pass")
    return golden.fix({"dags/flow.py": text}, Settings())


@pytest.mark.parametrize(
    "top",
    [
        "@task\ndef sums() -> dict[Year, pandas.Series]: ...\nclass Year: ...",
        "@task\ndef sums() -> dict[Unbound, pandas.Series]: ...",
        "@task\ndef sums() -> dict['Year', pandas.Series]: ...",
        "Years = list['Year']\n@task\ndef sums() -> dict[Years, pandas.Series]: ...",
        "@task\ndef sums() -> dict[int, pandas.Series[float]]: ...",
        "@task\ndef sums() -> dict[int, pandas.array | None]: ...",
        "def build():\n    from a import Year\n    @task\n    def sums() -> dict[Year, pandas.Series]: ...",
        "def boxed(work):\n    def run() -> dict:\n        return {'a': work()}\n    return run\n"
        "@task\n@boxed\ndef sums() -> pandas.Series: ...",
    ],
)
def test_outputs_are_stated_only_where_inference_is_certain(top):
    result = with_lazy_annotations(top)
    assert (result.changes, "annotation-is-read" in causes(result)) == ({}, True)


@pytest.mark.parametrize("values", ["pandas.Series", "list[pandas.Series]", "pandas.Series | None"])
def test_outputs_are_stated_for_a_dict_of_names_that_are_bound(values):
    result = with_lazy_annotations(f"class Year: ...\n@task\ndef sums() -> dict[Year, {values}]: ...")
    assert "@task(multiple_outputs=True)" in result.changes["dags/flow.py"]
