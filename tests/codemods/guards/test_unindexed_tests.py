"""Tests whose reach is not in their Python source: doctests, targets in data, and faked operators."""

import pytest

from tests.support.one_task import ZONE, causes, outcome

EXAMPLE = """
def zone():
    '''
    >>> os.environ["AIRFLOW_VAR_ZONE"] = "south"
    >>> zone()
    'north'
    '''
    return ZONE
"""
RUNNERS = {
    "pytest.ini": "[pytest]\naddopts = --doctest-modules\n",
    "pyproject.toml": "[tool.pytest.ini_options]\naddopts = '--doctest-modules'\n",
    "Makefile": "test:\n\tpython -m doctest dags/flow.py\n",
    "tests/test_docs.py": "import doctest\ndef load_tests(*_):\n    return doctest.DocTestSuite('flow')\n",
}


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_file_whose_doctests_are_run_is_left_alone(runner):
    result = outcome(ZONE + EXAMPLE, "return zone()", {runner: RUNNERS[runner]})
    assert (result.changes, causes(result)) == ({}, {"patched"})


def test_examples_that_nothing_runs_block_nothing():
    assert outcome(ZONE + EXAMPLE, "return zone()").changes


@pytest.mark.parametrize(("imported", "is_fixed"), [("flow", False), ("other", True)])
@pytest.mark.parametrize("path", ["docs/use.rst", "dags/notes.py"])
def test_a_doctest_counts_for_the_files_that_it_loads(path, imported, is_fixed):
    text = f'"""\n>>> from {imported} import ZONE\n"""\n'
    assert (
        bool(outcome(ZONE, "return ZONE", {path: text, "pytest.ini": RUNNERS["pytest.ini"]}).changes)
        == is_fixed
    )


@pytest.mark.parametrize(
    ("patch", "is_fixed"),
    [
        ("mock.patch(case['target'], 'a')", False),
        ("mock.patch(f'flow.{case[0]}', 'a')", False),
        ("mock.patch.object(flow, case['name'], 'a')", False),
        ("mock.patch(f'vendor.{case[0]}', 'a')", True),
        ("mock.patch('flow.DAG')", True),
    ],
)
def test_a_patch_s_target_may_come_from_a_file(patch, is_fixed):
    test = "import json\nfrom unittest import mock\nimport flow\ndef test():\n"
    test += f"    for case in json.load(open('cases.json')):\n        with {patch}:\n            pass\n"
    result = outcome("import pandas", "return pandas.NA", {"tests/test_flow.py": test})
    assert bool(result.changes) == is_fixed


@pytest.mark.parametrize(
    ("faked", "is_fixed"), [("airflow.operators.bash", False), ("airflow.operators", False), ("vendor", True)]
)
def test_a_faked_operator_is_shown_its_fields(faked, is_fixed):
    top = f"from airflow.operators.bash import BashOperator\n{ZONE}\n"
    top += "BashOperator(task_id='a', bash_command=f'echo {ZONE} .')"
    test = f"import sys\nfrom unittest import mock\nfake = sys.modules['{faked}'] = mock.MagicMock()\n"
    test += "import flow\ndef test():\n    assert 'north' in str(fake.mock_calls)\n"
    assert bool(outcome(top, "pass", {"tests/test_flow.py": test}).changes) == is_fixed
