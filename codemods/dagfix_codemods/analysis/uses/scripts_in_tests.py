"""Tests that run a file in a process of its own, and may expect that to fail."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from posixpath import basename

from dagfix_codemods.analysis.index.calls import last_name
from dagfix_codemods.analysis.index.locate import stem
from dagfix_codemods.analysis.index.project import Module, Project, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.project_tests import project_test, tests_mentioning
from dagfix_codemods.regex import regex

_WORD = regex(r"\w+")


def failures_expected_of_script(project: Project, path: str) -> Iterator[Site]:
    """Where a test that names this file, or an importer of it, does more with a status than require 0."""
    for each in tests_mentioning(project, "returncode", "CalledProcessError"):
        test = project_test(project, each)
        if test and (expectations := test.select(_failure_checks)):
            names = {basename(stem(file)) for file in (path, *project.imports.dependents(path))}
            own = test.modules[0].source.text
            # A function of conftest.py that the test does not name gives it no path.
            used = (site for site in test.code if not isinstance(site.node, Def) or site.node.name in own)
            if any(not names.isdisjoint(_words_in_strings(*site)) for site in used):
                yield from expectations


@remembered
def _failure_checks(module: Module) -> list[ast.expr]:
    errors = [node for node in walk(module.tree) if last_name(node) == "CalledProcessError"]
    statuses = module.scopes.attributes.get("returncode", ())
    return [*errors, *(node for node in statuses if not _must_be_zero(module, node))]


def _must_be_zero(module: Module, status: ast.expr) -> bool:
    match check := module.parents[status]:
        case ast.Compare(_, [ast.Eq()], [ast.Constant(0)]) | ast.UnaryOp(ast.Not()):
            return isinstance(module.parents[check], ast.Assert)
    return False


@remembered
def _words_in_strings(module: Module, statement: ast.stmt) -> set[str]:
    texts = (node.value for node in walk(statement) if isinstance(node, ast.Constant))
    return {word for text in texts if isinstance(text, str) for word in _WORD.findall(text)}
