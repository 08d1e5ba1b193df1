"""The benchmark runs, and measures what it says. No test asserts a speed."""

import re
import subprocess
import sys

import pytest

from benchmarks.speed import process, realistic, shapes
from dagfix import api
from tests.support.command import CHECKOUT, SLOW, make, snapshot


def test_a_given_folder_is_timed_beside_the_targets_and_left_as_it_was(tmp_path):
    files = {"dags/a.py": SLOW, "dags/bad.py": "airflow dag ("}
    before = snapshot(make(tmp_path, files))
    flags = "--only check fix commit editor depth --sizes usual --files 200 --repeat 1"
    command = [sys.executable, "-m", "benchmarks.speed", tmp_path, *flags.split()]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    timed = re.findall(r"^\| ([^|]+) \| [\d.]+ m?s \| [\d.]+ m?s \|$", done.stdout, re.MULTILINE)
    editor = ["editor: open", "editor: diagnostics", "editor: fix"]
    assert timed == ["ast.parse", "ruff AIR", "check", "--fix", "--commit", *editor]
    assert len(re.findall(r"\| [\d.]+x \| at most \d+x \|", done.stdout)) == 5
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("shape", "changed"),
    [(shapes.findings, 1), (shapes.depth, 1), (shapes.users, 7), (shapes.lattice, 1), (shapes.table, 1)],
)
def test_a_shape_is_fixed_at_its_full_size(tmp_path, shape, changed):
    report = api.fix(make(tmp_path, shape(6)), select=["heavy-import", "top-level-variable"])
    assert (len(report.changes), report.findings, report.problems) == (changed, [], [])


def test_the_generated_project_has_fixes_and_refusals(tmp_path):
    report = api.fix(make(tmp_path, realistic.project(100)))
    assert {each.rule for each in report.fixed} >= {"heavy-import", "top-level-io", "top-level-variable"}
    assert "shapes-graph" in {each.refusal.cause for each in report.findings if each.refusal}
    assert report.problems == []


def python(tmp_path, code):
    return process.Command([sys.executable, "-c", code], tmp_path)


def test_memory_is_summed_over_workers(tmp_path):
    code = "import os, time\nchild = os.fork()\ndata = b'x' * 50_000_000\ntime.sleep(3)\nchild and os.wait()"
    assert 100e6 < process.run(python(tmp_path, code), 60, watch_memory=True).memory < 140e6


def test_a_crash_or_a_hang_is_no_time(tmp_path):
    with pytest.raises(process.Failed, match="exit 1: ZeroDivisionError"):
        process.run(python(tmp_path, "1 / 0"), 60)
    with pytest.raises(process.TimedOut):
        process.run(python(tmp_path, "import time; time.sleep(60)"), 0.2)


def test_several_folders_are_added_up(tmp_path):
    folders = [make(tmp_path / name, {"dags/a.py": SLOW}) for name in "ab"]
    flags = ["--only", "check", "--sizes", "usual", "--repeat", "1"]
    command = [sys.executable, "-m", "benchmarks.speed", *folders, *flags]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert re.search(r"over ast.parse, 2 folders together \| [\d.]+x \|", done.stdout)


def test_the_table_of_releases_has_a_column_for_each_group(tmp_path):
    make(tmp_path / "mine/one", {"dags/a.py": "from airflow import DAG\n"})
    command = [sys.executable, "-m", "benchmarks.speed.releases", tmp_path / "mine", "--against"]
    done = subprocess.run([*command, CHECKOUT], cwd=CHECKOUT, capture_output=True, text=True, check=True)
    assert "| CPU time, summed | mine (1), a command each | mine (1), one command |" in done.stdout
    assert re.search(r"\| `--diff`, over the earlier release's \| \d+\.\d\dx \|", done.stdout)

    done = subprocess.run([*command, tmp_path], cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 2
    assert "is not a checkout of dagfix" in done.stderr
