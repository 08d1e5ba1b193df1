"""Git has no copy of what it ignores, so no fix changes it."""

import pytest

from dagfix.workspace.workspace import open_workspace
from tests.support.command import FAST, SLOW, commit_all, dagfix, git, make, named

LOCAL = named(SLOW, "local")


@pytest.mark.parametrize("pattern", ["local.py", "mine/", "/dags/mine/*"])
@pytest.mark.parametrize("source", ["info/exclude", "core.excludesFile", "info/exclude, and no git"])
def test_each_source_of_patterns(tmp_path, monkeypatch, source, pattern):
    root = make(commit_all(make(tmp_path / "p", {"dags/sales.py": SLOW})), {"dags/mine/local.py": LOCAL})
    if source == "core.excludesFile":
        git(root, "config", source, make(tmp_path, {"ignore": pattern}) / "ignore")
    else:
        make(root, {".git/info/exclude": pattern})
    if source.endswith("no git"):
        monkeypatch.setenv("PATH", "")
    dagfix(root, "dags", "--fix")
    assert [(root / "dags" / name).read_text() for name in ("sales.py", "mine/local.py")] == [FAST, LOCAL]
    assert dagfix(root, "dags/mine", "dags/mine/local.py").code == 1


def test_every_file_is_ignored(tmp_path):
    git(make(tmp_path, {"dags/local.py": LOCAL}), "init", "-q")
    assert open_workspace([make(tmp_path, {".git/info/exclude": "*.py"})]).paths == []


def test_a_project_below_the_top_of_the_checkout(tmp_path):
    commit_all(make(tmp_path, {".gitignore": "local.py\nout/\n", "p/dagfix.toml": "", "p/a.py": ""}))
    make(tmp_path, {"p/local.py": "", "out/dagfix.toml": "", "out/b.py": ""})
    assert open_workspace([tmp_path / "p"]).paths == ["a.py"]
    assert open_workspace([tmp_path / "out"]).paths == ["b.py"]


def test_a_checkout_inside_another_has_its_own_say(tmp_path, monkeypatch):
    commit_all(make(tmp_path, {"a.py": ""}))
    make(commit_all(make(tmp_path / "inner", {"b.py": ""})), {"c.py": "", ".git/info/exclude": "c.py"})
    monkeypatch.setenv("GIT_DIR", str(tmp_path / ".git"))  # as in a hook
    assert open_workspace([tmp_path]).paths == ["a.py", "inner/b.py"]


def test_a_check_starts_no_program_that_the_checkout_names(tmp_path):
    root = commit_all(make(tmp_path / "p", {"dags/sales.py": SLOW}))
    git(root, "config", "core.fsmonitor", f"touch {tmp_path}/ran #")
    assert dagfix(root).code == 1 and not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("pattern", "is_made"), [("*cache*", False), ("__pycache__", True)])
def test_no_fix_needs_a_new_module_that_git_would_leave_out(tmp_path, pattern, is_made):
    helper = "from airflow.models import Variable\n\n\ndef lane():\n    return Variable.get('lane')\n"
    flow = (
        "from airflow import DAG\nfrom kit import lane\n\ndag = DAG('flow', tags=[lane(), lane(), lane()])\n"
    )
    root = commit_all(make(tmp_path, {"dags/kit.py": helper, "dags/flow.py": flow, ".gitignore": pattern}))
    dagfix(root, "--fix")
    assert (root / "dags/variable_cache.py").exists() is is_made
