"""The rules under LibCST's own runner."""

import subprocess
import sys

import libcst
from libcst.codemod import CodemodContext

from dagfix.hosts.libcst import Dagfix
from tests.support.command import FAST, SLOW, STUCK, make, named, snapshot
from tests.support.editor import FORMS, SPANNING

TOOL = [sys.executable, "-m", "libcst.tool", "codemod", "-x", "dagfix.hosts.libcst.Dagfix", "--no-format"]


def codemod(folder, *arguments):
    done = subprocess.run([*TOOL, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_files_are_fixed_in_their_form_and_the_rest_is_named(tmp_path):
    def forms(text):
        return {f"dags/f{n}.py": form(named(text, f"f{n}")) for n, form in enumerate(FORMS.values())}

    others = {**SPANNING, "dags/stuck.py": STUCK, "dags/old.py": SLOW, "dagfix.toml": 'exclude = ["old.py"]'}
    done = codemod(make(tmp_path, forms(SLOW) | others), "dags", "--jobs", "4")
    assert snapshot(tmp_path) == forms(FAST) | {path: text.encode() for path, text in others.items()}
    assert "also changes dags/sales.py" in done.stderr
    assert "dags/stuck.py: heavy-import" in done.stderr
    assert "or excluded" in done.stderr


def test_flags_reach_the_engine(tmp_path):
    make(tmp_path, {"dags/a.py": SLOW})
    assert "-import pandas" in codemod(tmp_path, "dags", "--unified-diff").stdout
    codemod(tmp_path, "dags", "--ignore", "heavy-import")
    assert snapshot(tmp_path) == {"dags/a.py": SLOW.encode()}


def test_importers_are_sought_in_the_current_folder_where_nothing_marks_a_project(tmp_path):
    user = "from airflow import DAG\nfrom team.sales import pd\n\nframe = pd.DataFrame()\n"
    before = snapshot(make(tmp_path, {"team/sales.py": SLOW, "user.py": user}))
    codemod(tmp_path, ".")
    assert snapshot(tmp_path) == before


def test_it_fixes_the_tree_that_it_is_given(tmp_path):
    context = CodemodContext(filename=str(make(tmp_path, {"dags/a.py": SLOW}) / "dags/a.py"))
    assert Dagfix(context).transform_module(libcst.parse_module(f"# New.\n{SLOW}")).code == f"# New.\n{FAST}"
