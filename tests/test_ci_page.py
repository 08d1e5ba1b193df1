"""The commands on docs/ci.md, run by a shell as CI would."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.command import CHECKOUT, SLOW, make, named

PAGE = (CHECKOUT / "docs/ci.md").read_text()


@pytest.fixture
def project(tmp_path):
    return make(tmp_path, {"dags/sales.py": SLOW})


def shell(folder, line):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "GITHUB_WORKSPACE": str(folder)}
    return subprocess.run(["bash", "-ec", line], cwd=folder, env=environment, capture_output=True, text=True)


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_workflow_annotates_and_fails(project):
    step = yaml.safe_load(blocks("yaml")[1])["jobs"]["dagfix"]["steps"][-1]
    done = shell(project, step["run"])
    assert done.returncode == 1
    assert done.stdout.startswith("::error title=dagfix (heavy-import),file=dags/sales.py,line=3,")


def test_the_code_scanning_step_goes_on_after_findings_but_not_after_an_error(project):
    step, upload = yaml.safe_load(blocks("yaml")[2])
    assert shell(project, step["run"]).returncode == 0
    assert json.loads((project / upload["with"]["sarif_file"]).read_text())["runs"][0]["results"]
    assert shell(make(project, {"dagfix.toml": "selct = []"}), step["run"]).returncode != 0


def test_the_baseline_fails_only_on_a_new_finding(project):
    write, check = blocks("sh")[0].splitlines()
    assert shell(project, write).returncode == 0
    assert shell(make(project, {"dags/sales.py": "\n\n" + SLOW}), check).returncode == 0
    done = shell(make(project, {"dags/new.py": named(SLOW, "new")}), check)
    assert (done.returncode, "dags/new.py" in done.stdout, "dags/sales.py" in done.stdout) == (1, True, False)
