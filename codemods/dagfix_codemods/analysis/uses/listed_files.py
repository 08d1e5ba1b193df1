"""Tests that go through the files of a folder, and check each."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from posixpath import basename, dirname

from dagfix_codemods.analysis.index.calls import last_name
from dagfix_codemods.analysis.index.project import Module, Project, Site
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.folder_listings import LISTS_FILES, may_list
from dagfix_codemods.analysis.uses.project_tests import (
    ProjectTest,
    project_test,
    tests_mentioning,
)
from dagfix_codemods.analysis.uses.suite_flow import next_holders
from dagfix_codemods.analysis.values.evaluate import known_text
from dagfix_codemods.analysis.values.steps import At, Step, To, trace

_ABOUT_LOADING = ("import_errors", "spec", "loader", "returncode")
_PARSED_FILES = ("dagbag_stats", "file_last_changed")
_REORDER = tuple(f"builtins.{name}" for name in ("sorted", "list", "filter", "max"))


def listing_test(project: Project, path: str) -> str | None:
    """A test that may list a file among others, and expect more of each than that it loads."""
    return next((test.path for test in _listing_tests(project, path)), None)


def parsed_files_checker(project: Project) -> str | None:
    """A test that may depend on which files a DagBag parses. One that only times each file does not."""

    def reads(module: Module) -> list[ast.expr]:
        found = (node for name in _PARSED_FILES for node in module.scopes.attributes.get(name, ()))
        return [node for node in found if not _is_only_timed(module, node)]

    tests = (project_test(project, path) for path in tests_mentioning(project, *_PARSED_FILES))
    return next((test.path for test in tests if test and test.select(reads)), None)


def _is_only_timed(module: Module, statistics: ast.expr) -> bool:
    def advance(at: At[None], step: Step) -> list[At[None] | bool]:
        if step.to is To.ATTRIBUTE:
            return [True] if step.name == "duration" else []
        if step.to is To.ARGUMENT and module.qualified(step.node.func) in _REORDER:
            return [at.on(step.node)]
        if step.to in (To.CONTAINER, To.ITEM):
            return [at.on(step.node)]
        holders = [] if step.to is To.TESTED else next_holders(module, step, [module])
        return [False] if holders is None else [At(*each, None) for each in holders]

    return set(trace([At(module, statistics, None)], advance)) == {True}


def listings_of(test: ProjectTest, path: str) -> list[Site]:
    """A test's calls that may give this file among others."""
    return [site for site in _listings(test, path) if not _is_of_another_folder(*site, path)]


def _is_of_another_folder(module: Module, call: ast.Call, path: str) -> bool:
    """Whether a listing is a method of a path to one of the project's folders, which lacks this file."""
    if module.qualified(call.func) or not isinstance(call.func, ast.Attribute):
        return False
    home, folder = module.value_of(call.func.value) or (module, call.func.value)
    last = folder.right if isinstance(folder, ast.BinOp) else folder
    part = f"/{basename(known_text(home, last))}/"
    return part not in f"/{path}" and any(part in f"/{each}" for each in module.project.python_files)


def _listings(test: ProjectTest, path: str) -> list[Site]:
    return test.select(lambda module: [c for c in module.scopes.calls if may_list(module, c, basename(path))])


def _listing_tests(project: Project, path: str) -> Iterator[ProjectTest]:
    folder = basename(dirname(path))
    for each in tests_mentioning(project, *LISTS_FILES):
        test = project_test(project, each)
        texts = [module.source.text.lower() for module in test.modules] if test else []
        if not test or not any(word in text for text in texts for word in (folder.lower(), "dag")):
            continue
        listings = _listings(test, path)
        if listings and any(_expects_more(node) for _, statement in test.code for node in walk(statement)):
            yield test


def _expects_more(node: ast.AST) -> bool:
    """Whether a node is a test's check, of anything but that a file could be loaded."""
    is_call = isinstance(node, ast.Call) and last_name(node.func).startswith(("assert", "fail"))
    if not is_call and not isinstance(node, (ast.Assert, ast.Raise)):
        return False
    return not any(last_name(each) in _ABOUT_LOADING for each in walk(getattr(node, "test", node)))
