"""Tests that go through the files of a folder, and check each."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial
from posixpath import basename, dirname

from dagfix_codemods.analysis.index.calls import last_name
from dagfix_codemods.analysis.index.locate import stem
from dagfix_codemods.analysis.index.project import Module, Project, Site, holds_any, mentions
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.folder_listings import LISTS_FILES, may_list
from dagfix_codemods.analysis.uses.project_tests import (
    ProjectTest,
    mentioned_by_test,
    project_test,
    tests_mentioning,
)
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.analysis.uses.suite_flow import next_holders
from dagfix_codemods.analysis.uses.temporary_patches import patch_targets
from dagfix_codemods.analysis.values.evaluate import known_text
from dagfix_codemods.analysis.values.steps import At, Step, To, trace

_ABOUT_LOADING = ("import_errors", "spec", "loader", "returncode")
#: How a string starts that is searched for to find functions.
_SEEKS_DEF = ('"def ', "'def ", "^def", "*def", "\\bdef", "\\ndef", "def\\s")
_PARSED_FILES = ("dagbag_stats", "file_last_changed")
_REORDER = tuple(f"builtins.{name}" for name in ("sorted", "list", "filter", "max"))
_READS_TEXT = ("open", "read_text", "read_bytes", "getsource")


def listing_test(project: Project, path: str) -> str | None:
    """A test that may list a file among others, and expect more of each than that it loads."""
    return next((test.path for test in _listing_tests(project, path)), None)


def is_text_checked(project: Project, path: str) -> bool:
    """Whether a test may list a file among others, and check the text of each."""
    return any(_reads_listed(test, path) for test in _listing_tests(project, path, *_READS_TEXT))


def code_checker(project: Project, path: str) -> str | None:
    """A test that may read a file's text, and object to a new function in it."""
    searching = (
        searching_test(project, path, ("def ", "def\\")) if tests_mentioning(project, *_SEEKS_DEF) else None
    )
    return searching or _parsing_test(project, path, ("FunctionDef", ".body"))


def import_checker(project: Project, path: str) -> str | None:
    """A test that may read a file's text, and look at where its imports are."""
    return _parsing_test(project, path, ("Import",))


def _parsing_test(project: Project, path: str, words: tuple[str, ...]) -> str | None:
    """A test that may make a syntax tree of a file, and holds one of these words."""
    for each in tests_mentioning(project, "import ast", "from ast ", "libcst"):
        test = project_test(project, each) if mentioned_by_test(project, each, *words) else None
        if test and (_reads_listed(test, path) or _reads_named(test, path)):
            return each
    return None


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


def searching_test(project: Project, path: str, words: tuple[str, ...]) -> str | None:
    """A test that may read a file's text, listed or named, and search it for one of these words."""

    def find() -> list[str]:
        reading = tests_mentioning(project, *_READS_TEXT)
        suspects = (project_test(project, p) for p in reading if mentioned_by_test(project, p, *words))
        return [t.path for t in suspects if t and _text_reads(t) and t.select(partial(_patterns, words))]

    for each in project.fact(("tests searching for", words), find):
        test = project_test(project, each)
        if test and (_reads_listed(test, path) or _reads_named(test, path)):
            return each
    return None


def _patterns(words: tuple[str, ...], module: Module) -> list[ast.expr]:
    """The strings that hold one of the words, but for docstrings, messages and the targets of patches."""

    def may_be_pattern(node: ast.expr) -> bool:
        user = module.parents[node]
        return not isinstance(user, (ast.Expr, ast.Assert)) and user not in patch_targets(module)

    held = (nodes for text, nodes in strings(module).items() if holds_any(text, words))
    return [node for nodes in held for node in nodes if may_be_pattern(node)]


def _text_reads(test: ProjectTest) -> list[Site]:
    return test.select(lambda m: [c for c in m.scopes.calls if last_name(c.func) in _READS_TEXT])


def _reads_named(test: ProjectTest, path: str) -> bool:
    if any(text.endswith(basename(path)) for module in test.modules for text in strings(module)):
        return True
    by_module = any(
        mentions(module, ("getsource", f"{basename(stem(path))}.__file__")) for module in test.modules
    )
    return by_module and test.may_hold(path)


def _reads_listed(test: ProjectTest, path: str) -> bool:
    reads = _text_reads(test)
    listings = [site for site in _listings(test, path) if not _is_of_another_folder(*site, path)]
    listers = {site.module for site in listings}
    if any(text.endswith(".py") for module in listers for text in strings(module)):
        return bool(reads)
    # With no sign that it picks Python files, only a read beside the listing counts.
    readers = {module.scopes.function(call) or module.tree for module, call in reads}
    return any((module.scopes.function(call) or module.tree) in readers for module, call in listings)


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


def _listing_tests(project: Project, path: str, *words: str) -> Iterator[ProjectTest]:
    """Those of `listing_test`. If words are given, only tests that hold one are read."""
    folder = basename(dirname(path))
    for each in tests_mentioning(project, *LISTS_FILES):
        test = project_test(project, each) if not words or mentioned_by_test(project, each, *words) else None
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
