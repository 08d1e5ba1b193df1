"""Measurements that need real Airflow.

    python benchmarks/live.py --python PY                   `dagfix profile` against fresh interpreters
    python benchmarks/live.py --python PY FOLDER [ARG...]   a sweep before and after `dagfix --fix`

The second form RUNS the folder's DAG files, on copies. Further arguments go to `dagfix profile`.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

DAGFIX = [sys.executable, "-m", "dagfix"]
DAG = """\
from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator
{imports}
VALUES = [Variable.get(f"key{{n}}", default_var="none") for n in range({lookups})]

with DAG("flow{number}", schedule=None):
    for n in range(5):
        BashOperator(task_id=f"step{{n}}", bash_command="true")
"""


def profile(folder: Path, *arguments: str) -> dict[str, Any]:
    command = [*DAGFIX, "profile", "--jobs", "1", "--output-format", "json", *arguments]
    report: dict[str, Any] = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE).stdout)
    return report


def against_fresh_interpreters(python: str, count: int, scratch: Path) -> None:
    (scratch / "dags").mkdir()
    expected = {f"dags/flow{n}.py": (n % 4, int(n % 10 == 0)) for n in range(count)}
    for number, (path, (lookups, heavy)) in enumerate(expected.items()):
        (scratch / path).write_text(
            DAG.format(number=number, lookups=lookups, imports="import numpy" * heavy)
        )
    # With values in the environment, a bare interpreter needs no database.
    os.environ.update({f"AIRFLOW_VAR_KEY{n}": "set" for n in range(4)}, AIRFLOW_HOME=str(scratch / "home"))
    started = time.perf_counter()
    report = profile(scratch, "--python", python)
    profiled = time.perf_counter()
    for path in expected:
        subprocess.run([python, path], cwd=scratch, check=True, capture_output=True)
    ours, fresh = profiled - started, time.perf_counter() - profiled
    counted = {file["path"]: (file["lookups"], file["heavy_imports"]) for file in report["files"]}
    exact = sum(counted.get(path) == counts for path, counts in expected.items())
    print(f"Airflow {report['airflow']}, {count} files, one process at a time")
    print(f"profile {ours:.1f} s, fresh interpreters {fresh:.1f} s: {fresh / ours:.1f}x")
    print(f"counts exact in {exact} of {count} files")


def before_and_after(folder: Path, arguments: list[str], rounds: int, scratch: Path) -> None:
    copies = {side: shutil.copytree(folder, scratch / side / folder.name) for side in ("before", "after")}
    subprocess.run([*DAGFIX, "--fix"], cwd=copies["after"], capture_output=True)
    runs: dict[str, list[dict[str, Any]]] = {side: [] for side in copies}
    # In turns, so that a busy moment of the machine does not fall on one side alone.
    for side in [*copies] * rounds:
        files = profile(copies[side], *arguments)["files"]
        runs[side].append({file["path"]: file for file in files if not file["error"]})
    loaded = set.intersection(*(set(run) for side in runs.values() for run in side))
    dags = sum(runs["before"][0][path]["dags"] for path in loaded)
    print(f"{folder.name}: {len(loaded)} files load, with {dags} DAGs")
    for name in ("lookups", "io_calls", "heavy_imports", "seconds"):
        totals = (sum(median(run[path][name] for run in side) for path in loaded) for side in runs.values())
        print(f"  {name:<14}", " -> ".join(f"{round(total, 2):,}" for total in totals))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--python", required=True, help="an interpreter with Airflow, and numpy")
    parser.add_argument("--files", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    args = parser.parse_args()
    python = os.path.abspath(shutil.which(args.python) or args.python)
    with tempfile.TemporaryDirectory() as scratch:
        if args.folder:
            arguments = ["--python", python, *args.arguments]
            before_and_after(args.folder.resolve(), arguments, args.rounds, Path(scratch))
        else:
            against_fresh_interpreters(python, args.files, Path(scratch))


if __name__ == "__main__":
    main()
