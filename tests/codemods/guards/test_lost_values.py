"""A value that the walker loses sight of may get anywhere."""

import textwrap

import pytest

from dagfix_codemods.settings import Settings
from tests.support import golden
from tests.support.one_task import ZONE, causes, outcome

DEEP = "tree" + "['k2']" * 6
DAG = """from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("flow", schedule=None, default_args={"email": ["a@example.org"]}) as flow:
    BashOperator(task_id="load", bash_command="true")
"""


def buried(value, use):
    """A function's body that nests a value in more ways than are followed, and then uses it."""
    nestings = "".join(f"    if n == {n}:\n        tree = {{'k{n}': tree}}\n" for n in range(3))
    return f"tree = {value}\nfor n in [2] * 6:\n{nestings}{use}\n"


def function(head, body):
    return f"def {head}:\n{textwrap.indent(body, '    ')}"


def test_an_instance_may_go_to_another_process():
    top = f"from concurrent.futures import ProcessPoolExecutor\n{ZONE}\n"
    top += "class Job:\n    def __call__(self):\n        return ZONE"
    result = outcome(top, buried("Job()", f"ProcessPoolExecutor().submit({DEEP})"))
    assert (result.changes, causes(result)) == ({}, {"other-process"})


@pytest.mark.parametrize(
    "files",
    [
        {
            "dags/flow.py": f"import pager\n{DAG}"
            + function("alert(context)", buried("context", f"pager.notify({DEEP})"))
            + "BashOperator(task_id='b', bash_command='true', dag=flow, on_retry_callback=alert)\n"
        },
        {
            "dags/flow.py": DAG,
            "tests/test_flow.py": "from airflow.operators.bash import BashOperator\nfrom flow import flow\n"
            + function(
                "test_same()",
                buried(
                    "BashOperator(task_id='load', bash_command='true', email=['a@example.org'])",
                    f"assert {DEEP} == flow.get_task('load')",
                ),
            ),
        },
    ],
    ids=["callback", "comparison"],
)
def test_email_may_be_seen(files):
    result = golden.fix(files, Settings())
    assert (result.changes, causes(result)) == ({}, {"read-elsewhere"})
