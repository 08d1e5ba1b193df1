"""Virtual environments with real Airflow, made once and kept in the user's cache folder."""

import hashlib
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path
from uv import find_uv_bin

MAJORS = (2, 3)
# Airflow 2.11 runs on nothing newer.
NEWEST_PYTHON = (3, 12)


@cache
def airflow_python(major):
    """An interpreter with that Airflow. DAGFIX_TEST_AIRFLOW2 and DAGFIX_TEST_AIRFLOW3 name others."""
    if chosen := os.environ.get(f"DAGFIX_TEST_AIRFLOW{major}"):
        return chosen
    lock = Path(__file__).with_name(f"airflow{major}.lock")
    digest = hashlib.sha256(lock.read_bytes()).hexdigest()[:12]
    folder = user_cache_path("dagfix-tests", ensure_exists=True) / f"airflow{major}-{digest}"
    python, complete = folder / "bin" / "python", folder / "complete"
    with FileLock(f"{folder}.lock"):
        if not (complete.exists() and python.exists()):
            base = sys.executable if sys.version_info[:2] <= NEWEST_PYTHON else ">=3.11,<3.13"
            _uv("venv", "--clear", "--no-project", "--python", base, folder)
            _uv("pip", "install", "--python", python, "--compile-bytecode", "--no-deps", "-r", lock)
            complete.touch()
    return str(python)


def _uv(*arguments):
    done = subprocess.run([find_uv_bin(), *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"could not install Airflow for the tests:\n{done.stderr}")
