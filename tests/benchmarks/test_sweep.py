"""The benchmark of a sweep runs, and its table is fair. No test asserts a speed."""

import json
import subprocess
import sys

import pytest

from benchmarks.sweep import MEASURES, summary, table
from tests.support.airflow_envs import MAJORS, airflow_python
from tests.support.command import CHECKOUT, SLOW, make
from tests.support.processor import Deployment, Parse

#: Keeps half of the objects that make a full collection due.
LARGE = "# airflow dag\nimport gc\nkept = [[] for _ in range(len(gc.get_objects()) // 8)]\n"


def test_the_fixed_copy_is_what_the_processor_parses(tmp_path):
    root = make(tmp_path / "shop", {"dags/sales.py": SLOW.replace("pandas", "numpy")})
    options = [
        "--python",
        airflow_python(2),
        "--sides",
        "before",
        "fix",
        "profile",
        "--sweeps=1",
        "--profiles=1",
        "--starts=0",
    ]
    command = [sys.executable, "-m", "benchmarks.sweep", root, *options, "--results", tmp_path / "out.json"]
    subprocess.run(command, cwd=CHECKOUT, check=True, capture_output=True)
    sides = json.loads((tmp_path / "out.json").read_text())["shop"]
    assert ["numpy" in side["files"]["sales.py"]["packages"] for side in (sides["before"], sides["fix"])] == [
        True,
        False,
    ]
    assert sides["profile"].keys() == {"sales.py"}


@pytest.mark.parametrize("major", MAJORS)
def test_a_long_run_meets_the_collector_early_and_late_in_its_cycle(tmp_path, major):
    root = make(tmp_path, {"dags/large.py": LARGE})
    with Deployment(airflow_python(major), root / "dags").installed() as airflow:
        _, *steady = airflow.long_run(4).parses["large.py"]
    early, _, late = (parse.gc_cpu > 0 for parse in steady)
    assert (early, late) == (False, True)


def test_a_file_costs_the_mean_of_its_parses_after_the_first():
    parses = [Parse(cpu, gc_cpu, [], 0, [], "") for cpu, gc_cpu in ((9, 0), (1, 0), (1, 0), (4, 3))]
    file = summary(parses)
    assert (file["cpu"], file["cpu_less_gc"]) == (2, 1)


def side(cpu=1, dags=("a",), lookups=0, modules=0, starts=()):
    file = dict.fromkeys(MEASURES, cpu) | {"dags": dags, "lookups": lookups, "packages": {"numpy": modules}}
    return {"files": {"a.py": file}, "starts": {n: {"cpu": 1, "modules": m} for n, m in enumerate(starts)}}


def test_a_tool_that_loses_a_dag_gains_nothing():
    lines = list(table({"shop": {"before": side(4), "fix": side(1), "airflint": side(1, [])}}))
    assert "| 1.00 s (4.0x) | 1.00 s (loses 1 of 1 DAGs) |" in lines[2]
    assert [line.partition(",")[0] for line in lines[4:6]] == ["fix: 4.00x", "airflint: 1.00x"]


def test_profile_is_compared_on_the_files_that_the_processor_parsed():
    lines = list(table({"shop": {"before": side(2), "profile": {"a.py": 2.5, "tests/a.py": 9}}}))
    assert lines[2].endswith("| 2.50 s (+25%) |")
    assert lines[-1] == "profile: +25% to +25%, within 20% on 0 of 1"


def test_the_counts_name_a_repository_in_which_one_task_loads_more():
    before = side(lookups=8, modules=300, starts=(900, 700))
    results = {
        "shop": {"before": before, "fix": side(lookups=2, modules=40, starts=(500, 700))},
        "bank": {"before": before, "fix": side(lookups=6, modules=40, starts=(99, 701))},
    }
    lines = list(table(results))
    assert "| shop | 8 → 2 | 75% | 300 → 40 | 800 → 600 |" in lines
    assert "| All | 16 → 8 | 50% | | |" in lines
    assert lines[-1].endswith(": bank (+1)")
