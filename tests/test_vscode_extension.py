"""The extension builds as the manual says."""

import json
import re
import shutil
import zipfile

import dagfix
from tests.support.command import CHECKOUT
from tests.support.npm import npm

SOURCE = CHECKOUT / "editors/vscode"


def test_it_builds_to_a_vsix_that_needs_only_vs_code(tmp_path):
    folder = shutil.copytree(
        SOURCE, tmp_path / "vscode", ignore=shutil.ignore_patterns("node_modules", "dist")
    )
    for line in re.findall(r"^npm (.*)", (CHECKOUT / "docs/editors.md").read_text(), re.MULTILINE):
        npm(folder, *line.split())
    with zipfile.ZipFile(folder / "dagfix.vsix") as archive:
        manifest = json.loads(archive.read("extension/package.json"))
        bundle = archive.read(f"extension/{manifest['main']}").decode()
    assert manifest["version"] == dagfix.__version__
    required = set(re.findall(r'require\("([^"]+)"\)', bundle))
    assert {name for name in required if "vscode" in name} == {"vscode"}
    assert "textDocument/codeAction" in bundle


def test_the_lock_file_names_no_registry():
    packages = json.loads((SOURCE / "package-lock.json").read_text())["packages"]
    assert [name for name, package in packages.items() if "resolved" in package] == []
