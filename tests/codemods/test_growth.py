"""The short cuts that keep large projects linear change no answer. The benchmark times them."""

from collections import Counter

import pytest

from benchmarks.speed import shapes
from dagfix_codemods import engine
from dagfix_codemods.analysis.index import project
from dagfix_codemods.analysis.uses import star_imports
from dagfix_codemods.settings import Settings
from dagfix_codemods.source import Source
from tests.support import golden

QUIET = "from settings import *\n"
#: Each lets KEY_2 out through a file that never spells it.
THROUGH_A_QUIET_IMPORTER = {
    "globals": {"dags/quiet.py": f"{QUIET}print(globals()[input()])\n"},
    "does not parse": {"dags/quiet.py": f"{QUIET}def ("},
    "re-export": {"dags/b.py": "from quiet import *\nprint(len(KEY_2))\n"},
    "attribute": {"dags/b.py": "import quiet\nprint(len(quiet.KEY_2))\n"},
    "loader": {"dags/b.py": "import importlib\nprint(vars(importlib.import_module('quiet')))\n"},
    "string": {"dags/b.py": "from vendor import load\nload('quiet.KEY_2')\n"},
    "command": {"dags/b.py": "COMMAND = 'python -c \"from quiet import KEY_2\"'\n"},
    "patch": {"tests/test_a.py": "from unittest import mock\nmock.patch('quiet.KEY_2')\n"},
    "notebook": {"a.ipynb": "from quiet import KEY_2"},
    "data": {"dags/a.yaml": "value: quiet.KEY_2"},
}


@pytest.mark.parametrize("way", THROUGH_A_QUIET_IMPORTER)
def test_among_many_star_importers_a_quiet_one_still_counts(way):
    files = shapes.star(star_imports.FEW_IMPORTERS + 1) | {"dags/quiet.py": QUIET}
    line = 'KEY_2 = Variable.get("key_2")'
    assert line not in golden.fix(files, Settings()).changes["dags/settings.py"]
    files |= THROUGH_A_QUIET_IMPORTER[way]
    assert line in (files | golden.fix(files, Settings()).changes)["dags/settings.py"]


def test_a_table_is_templated_but_for_the_key_that_is_needed_while_parsing():
    files = shapes.table(4)
    files["dags/table.py"] += (
        "    for part in CONFIG.get('key_1').split():\n        EmptyOperator(task_id=part)\n"
    )
    assert [found.subject for found in golden.fix(files, Settings()).findings] == ["key_1"]


def test_forty_levels_of_constants_end_in_a_refusal():
    reasons = [found.refusal.reason for found in golden.fix(shapes.lattice(40), Settings()).findings]
    assert len(reasons) == 2 and all("too many ways" in reason for reason in reasons)


@pytest.mark.parametrize("shape", [shapes.secrets, shapes.uncalled])
def test_the_shapes_that_time_a_guard_get_past_it(shape):
    result = golden.fix(shape(3), Settings())
    assert (result.changes.keys(), result.findings) == (shape(3).keys(), [])


def times_parsed(monkeypatch, files):
    parsed = Counter()
    monkeypatch.setattr(project, "_TREE_BUDGET", (2000, 2000))
    monkeypatch.setattr(project, "Source", lambda path, text: parsed.update([path]) or Source(path, text))
    index = project.Project(files, Settings())
    engine.check(index, files)
    return max(parsed.values()), sum(map(index.has_tree, files))


def test_a_helper_past_the_budget_for_trees_is_not_parsed_again_for_each_importer(monkeypatch):
    files = {
        f"dags/flow_{n}.py": f"from airflow import DAG\nimport big\nbig.make(DAG('{n}'))\n" for n in range(40)
    }
    files["dags/big.py"] = "def make(flow):\n" + "    print(flow)\n" * 200
    assert times_parsed(monkeypatch, files)[0] <= 3


def test_the_trees_of_unrelated_files_are_freed(monkeypatch):
    files = {
        f"dags/flow_{n}.py": f"from airflow import DAG\nflow = DAG('f{n}')\n" + "n = 1\n" * 50
        for n in range(90)
    }
    assert times_parsed(monkeypatch, files)[1] < 10
