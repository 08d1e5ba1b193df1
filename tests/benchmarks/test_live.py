"""The benchmark of `profile` runs, and counts what it planted. No test asserts a speed."""

import subprocess
import sys

from tests.support.airflow_envs import airflow_python
from tests.support.command import CHECKOUT


def test_the_counts_of_generated_files_are_exact():
    command = [sys.executable, CHECKOUT / "benchmarks/live.py", "--python", airflow_python(2), "--files", "2"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "counts exact in 2 of 2 files" in done.stdout, done.stderr
