"""No fix removes a name that code outside the index may import."""

import ast
import io
import json
import os
import zipfile

import pytest

from dagfix.workspace import unindexed
from dagfix_codemods.analysis.index.scopes import Scopes
from tests.support.checkout import SETTINGS, USES_SETTINGS
from tests.support.command import FAST, SLOW, commit_all, dagfix, git, make

TAKES = "from sales import pd\n"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def notebook(source, output=""):
    return json.dumps({"cells": [{"cell_type": "code", "source": [source], "outputs": [{"text": output}]}]})


def assert_kept(root, *words):
    ran = dagfix(root, "--fix")
    assert (root / "dags/sales.py").read_text() == SLOW
    assert all(word in ran.out for word in words), ran.out


def assert_fixed(root):
    dagfix(root, "--fix")
    assert (root / "dags/sales.py").read_text() == FAST


@pytest.fixture
def root(tmp_path):
    return make(tmp_path / "project", {"dags/sales.py": SLOW})


@pytest.mark.parametrize(
    "text",
    [
        TAKES,
        "from sales import (\n    sales,  # the DAG\n    pd as pandas,\n)\n",
        "from sales import *\n",
        "import sales as s\ns.pd\n",
        "from dags import sales\ngetattr(sales, NAME)\n",
    ],
)
def test_a_zipped_dag_takes_it(root, text):
    assert_kept(make(root, {"dags/more.zip": zipped({"report.py": text})}), "dags/more.zip/report.py")


@pytest.mark.parametrize(
    "files",
    [
        {"dags/more.zip": zipped({"report.py": "from sales import sales\nimport pandas as pd\n"})},
        {"dags/more.zip": zipped({"report.py": TAKES, "sales.py": "pd = 1\n"})},
        {"backup.zip": zipped({"dags/report.py": TAKES, "dags/sales.py": SLOW})},
        {"data/broken.zip": b"PK"},
        {"look.ipynb": notebook("import pandas as pd", TAKES)},
    ],
    ids=["another name", "its own module", "a copy", "data", "only in output"],
)
def test_what_does_not_take_it_keeps_nothing(root, files):
    assert_fixed(make(root, files))


@pytest.mark.parametrize("data", [zipped({"a.py": TAKES})[:-30], zipped({"a.pyc": "x"})], ids=["cut", "pyc"])
def test_a_zip_among_the_dags_that_cannot_be_read(root, data):
    assert_kept(make(root, {"dags/more.zip": data}), "dags/more.zip may import it")


def test_a_zip_that_unpacks_to_too_much(root, monkeypatch):
    monkeypatch.setattr(unindexed, "MAX_SEARCHED_BYTES", 1000)
    assert_kept(make(root, {"dags/more.zip": zipped({"a.py": "#" * 2000})}), "dags/more.zip may import it")


@pytest.mark.parametrize("name", ["REGION", "Variable"])
def test_a_setting_and_the_import_that_it_needs_stay_too(tmp_path, name):
    bundle = zipped({"report.py": f"from settings import {name}\n"})
    root = make(
        tmp_path, {"dags/settings.py": SETTINGS, "dags/sales.py": USES_SETTINGS, "dags/more.zip": bundle}
    )
    dagfix(root, "--fix")
    assert name in Scopes(ast.parse((root / "dags/settings.py").read_text())).top.symbols


def test_a_large_notebook(root):
    assert_kept(make(root, {"look.ipynb": notebook(TAKES, "x" * 9_000_000)}), "look.ipynb may take it")


@pytest.mark.parametrize(
    "data",
    [TAKES.encode() + b"#" * 9_000_000, TAKES.encode("utf-16"), b"# coding: nope\n" + TAKES.encode()],
    ids=["large", "utf-16", "coding line"],
)
def test_a_python_file_that_cannot_be_indexed(root, data):
    assert_kept(make(root, {"tools/report.py": data}), "tools/report.py may take it")


@pytest.mark.parametrize("denied", ["tools/report.py", "tools/look.ipynb", "tools/run.sh", "tools/"])
def test_no_permission_to_read(root, monkeypatch, denied):
    """Root reads everything, so the refusal is simulated."""
    make(root, dict.fromkeys(["tools/report.py", "tools/look.ipynb", "tools/run.sh"], ""))

    def denying(function):
        def call(path, *arguments, **options):
            if str(path) == f"{root}/{denied}":
                raise PermissionError(13, "Permission denied")
            return function(path, *arguments, **options)

        return call

    monkeypatch.setattr("builtins.open", denying(open))
    monkeypatch.setattr(os, "scandir", denying(os.scandir))
    assert_kept(root, f"{denied} may import it, and cannot be read: permission denied")


@pytest.mark.parametrize(
    ("path", "content"),
    [("tools/a.py", TAKES), ("tools/a.ipynb", notebook(TAKES)), ("tools/a.zip", zipped({"a.py": TAKES}))],
    ids=["python", "notebook", "zip"],
)
def test_a_file_outside_a_sparse_checkout(root, path, content):
    git(commit_all(make(root, {path: content})), "sparse-checkout", "set", "dags")
    assert not (root / path).exists()
    assert_kept(root, path, "may take it")


def test_a_sparse_checkout_is_fixed_unless_the_clone_lacks_a_file(root, tmp_path):
    git(commit_all(make(root, {"tools/a.py": "import os\n"})), "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", "--sparse", root.as_uri(), "partial")
    git(tmp_path / "partial", "sparse-checkout", "set", "dags")
    assert_kept(tmp_path / "partial", "tools/a.py may import it, and is outside the sparse checkout")
    git(root, "sparse-checkout", "set", "dags")
    assert_fixed(root)


@pytest.mark.parametrize(("folder", "blocks"), [("dags/team", True), ("dbt", False)])
def test_a_submodule_that_is_not_checked_out(root, folder, blocks):
    git(commit_all(root), "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},{folder}")
    (root / folder).mkdir()
    assert_kept(root, "dags/team/ may import it") if blocks else assert_fixed(root)


@pytest.mark.parametrize(
    ("text", "is_fixed"), [("from team.sales import pd\n", False), ("import os\n", True)]
)
def test_a_file_above_a_root_that_is_only_a_guess_may_import_from_it(tmp_path, text, is_fixed):
    top = make(tmp_path / "flows", {"team/sales.py": SLOW, "report.py": text})
    ran = dagfix(top, "--fix", "team")
    assert (top / "team/sales.py").read_text() == (FAST if is_fixed else SLOW)
    assert ("../report.py may import it" in ran.out) is not is_fixed


@pytest.mark.parametrize(
    ("path", "start", "is_kept"),
    [
        ("bin/export", "#!/usr/bin/env python3\n", True),
        ("templates/dag.py.j2", "# {{ name }}\n", True),
        ("NOTES", "", False),
    ],
)
def test_python_in_a_script_with_no_ending_or_in_a_template(tmp_path, path, start, is_kept):
    root = make(tmp_path, {"dags/sales.py": SLOW, path: start + TAKES})
    assert_kept(root, path) if is_kept else assert_fixed(root)
