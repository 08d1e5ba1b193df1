"""Imports go one way: the command uses the engine, and the engine touches nothing."""

import ast

from tests.support.command import CHECKOUT

WORLDLY = {"dagfix", "git", "rich", "pygls", "subprocess", "shutil", "socket", "tempfile", "multiprocessing"}


def packages_imported_in(folder):
    names = set()
    for path in (CHECKOUT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.add(node.module)
    return {name.partition(".")[0] for name in names}


def test_imports_go_one_way():
    assert "dagfix_codemods" in packages_imported_in("dagfix")
    engine = packages_imported_in("codemods")
    assert "libcst" in engine
    assert engine & {*WORLDLY, "airflow"} == set()
