"""Small projects on disk, and ways to run the command on them."""

import contextlib
import io
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from dagfix.cli import main

CHECKOUT = Path(__file__).parents[2]
DAGFIX = [sys.executable, "-m", "dagfix"]

SLOW = '''\
"""Daily sales."""

import pandas as pd
from airflow.decorators import dag, task


@dag(schedule=None)
def sales():
    @task
    def load():
        return len(pd.DataFrame())

    load()


sales()
'''
FAST = SLOW.replace("import pandas as pd\n", "").replace(
    "        return len", "        import pandas as pd\n\n        return len"
)
#: Its one finding has no fix.
STUCK = SLOW.replace("def sales():", "def stuck():\n    pd.DataFrame()\n").replace("\nsales()", "\nstuck()")


def named(text, name):
    """The same file with a DAG id of its own."""
    return text.replace("sales()", f"{name}()").replace("stuck()", f"{name}()")


class Ran(NamedTuple):
    code: int
    stdout: bytes
    err: str

    @property
    def out(self):
        return self.stdout.decode()


def make(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def snapshot(root):
    """The bytes of every file, hidden ones too."""
    paths = (path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def dagfix(folder, *arguments, stdin=b""):
    """Run the command in this process, from `folder`."""
    streams = {"stdin": io.BytesIO(stdin), "stdout": io.BytesIO(), "stderr": io.BytesIO()}
    text = {name: io.TextIOWrapper(each, "utf-8", write_through=True) for name, each in streams.items()}
    with contextlib.chdir(folder), mock.patch.multiple(sys, **text):
        try:
            code = main(list(map(str, arguments)))
        except SystemExit as stop:
            code = stop.code
    return Ran(code, streams["stdout"].getvalue(), streams["stderr"].getvalue().decode())


def git(folder, *arguments, stdin=None):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    isolated = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
    done = subprocess.run(
        ["git", *identity, *arguments], cwd=folder, input=stdin, env=isolated, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def commit_all(folder):
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Start")
    return folder


def committed_copy_of_dagfix(folder):
    """What a clone would hold if the working tree were committed, less tests and samples."""
    wanted = (
        "dagfix",
        "codemods",
        "docs",
        "pyproject.toml",
        "README.md",
        ".gitignore",
        ".pre-commit-hooks.yaml",
    )
    paths = (path for name in wanted for path in [CHECKOUT / name, *(CHECKOUT / name).rglob("*")])
    files = {p.relative_to(CHECKOUT): p.read_bytes() for p in paths if p.is_file() and p.suffix != ".pyc"}
    stand_ins = {"tests/test_a.py": "", "golden/a/before.py": ""}
    return commit_all(make(folder, files | stand_ins))
