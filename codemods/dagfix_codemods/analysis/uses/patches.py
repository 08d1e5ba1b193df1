"""Tests that replace or read a module's names in ways that no import statement shows."""

from __future__ import annotations

import ast
from collections.abc import Container, Iterator
from functools import partial
from posixpath import basename

from dagfix_codemods.analysis.index.calls import is_self, last_name
from dagfix_codemods.analysis.index.locate import stem
from dagfix_codemods.analysis.index.project import (
    Module,
    Package,
    Project,
    Site,
    holds_any,
    mentions,
    remembered,
    words_of,
)
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.dotted_names import (
    dotted_strings,
    ends_in_module,
    module_names,
    names_member,
)
from dagfix_codemods.analysis.uses.dynamic_imports import module_tables, spells
from dagfix_codemods.analysis.uses.project_tests import (
    TO_MODULE,
    ProjectTest,
    mentioned_by_test,
    project_test,
    suite_files,
    tests_reaching,
    tests_using,
)
from dagfix_codemods.analysis.uses.receivers import (
    is_unresolved,
    may_be_named,
    reads_computed_names,
    strings,
    unresolved_attributes,
)
from dagfix_codemods.analysis.uses.temporary_patches import patch_targets
from dagfix_codemods.analysis.uses.watched_mocks import patches_of
from dagfix_codemods.analysis.values.evaluate import known_text
from dagfix_codemods.analysis.values.kinds import call_does
from dagfix_codemods.analysis.values.text import UNKNOWN, may_equal
from dagfix_codemods.libraries.calls import FILE_READ
from dagfix_codemods.libraries.loaders import LOADER_WORDS
from dagfix_codemods.regex import regex

_TAKE_A_NAME = ("setattr", "delattr", "getattr", "object")
_COMPUTED_NAME = regex(r"""(?:etattr|delattr|\.object)\(\s*[\w.]+,\s*[^\s"']""")
#: A patch whose first or second argument is no plain string.
_COMPUTED_TARGET = regex(r"""(?:patch|etattr|\.object)\((?!\s*(?:[\w.]+,\s*)?["'][\w.]+["']\s*[,)])""")
_SET_BY_KEYWORD = ("multiple", "modules", "__globals__")


def taken_by_test(module: Module, name: str, ignoring: Container[str] = ()) -> str | None:
    """A test that patches the name by a string, or takes it from a module that a fixture or loader gave."""
    project, last = module.project, basename(stem(module.path))
    for path in suite_files_spelling(project, name):
        if path not in ignoring and _is_part_of_a_target(module, name, path):
            return path
        tests = [test for test in tests_using(project, path) if _may_concern(module, test)]
        if not tests or path in ignoring or (user := project.module_or_none(path)) is None:
            continue
        if _patches(user, module, name) or _stands_in(user, last):
            return path
        if spells(user, name, in_any_string=reads_computed_names(user)) or _sets_through_function(user, name):
            parsed = filter(None, (project_test(project, test) for test in tests))
            if any(test.may_hold(module.path) for test in parsed):
                return path
    for path in project.fact("tests with computed names", partial(_computing_names, project)):
        is_named = holds_any(project.text(path), module_names(project, module.path))
        user = project.module_or_none(path) if is_named else None
        if user and _may_compute(user, module.path, name):
            return path
    # A file that such a test reads may hold any name.
    building = (test for test in _computing_a_target(module) if _builds_target(test, module, name))
    return next((test.path for test in building if test.select(_file_reads)), None)


@remembered
def replaced_by_test(holder: Module, name: str) -> str | None:
    """A test that may put another object in the place of a module that a file has under this name."""
    project = holder.project
    for user in filter(None, map(project.module_or_none, suite_files_spelling(project, name))):
        if not any(_may_concern(holder, test) for test in tests_using(project, user.path)):
            continue
        stores = (node for node in user.scopes.attributes.get(name, ()) if type(node.ctx) is not ast.Load)
        if (
            any(Package(stem(holder.path)) in user.meanings(node.value) for node in stores)
            or _patches(user, holder, name, as_a_whole=True)
            or _sets_through_function(user, name)
            or (reads_computed_names(user) and name in strings(user))
        ):
            return user.path
    for test in _computing_a_target(holder):
        targets = (patch_targets(home)[node].rpartition(".") for home, node in patches_of(test))
        for owner, _, last in targets:
            if may_equal(last, name) and (
                not owner or owner.endswith(UNKNOWN) or ends_in_module(owner, holder)
            ):
                return test.path
    return None


@remembered
def _computing_a_target(module: Module) -> list[ProjectTest]:
    """The tests of a file that may compute a patch's target."""
    project = module.project

    def find() -> set[str]:
        computing = (p for p in suite_files(project) if project.text_fact(p, _COMPUTED_TARGET.search))
        return {test for path in computing for test in tests_using(project, path)}

    among = project.fact("tests that compute a target", find)
    return list(tests_reaching(project, module.path, "", among=among)) if among else []


@remembered
def _file_reads(module: Module) -> list[ast.expr]:
    return [
        call for call in module.scopes.calls if (does := call_does(module, call)) and does.what == FILE_READ
    ]


def _is_part_of_a_target(module: Module, name: str, path: str) -> bool:
    """Whether a suite's file has a string that starts with the name, and may go into a patch's target."""
    project = module.project
    starts = [f"{mark}{name}" for mark in ('"', "'", '".', "'.", "}.", "%s.")]
    if not holds_any(project.text(path), (start + end for start in starts for end in ".\"'")):
        return False
    above = project.imports.dependents(module.path)
    for each in tests_using(project, path):
        if mentioned_by_test(project, each, "patch", "Patch") and (
            each in above or _may_concern(module, each)
        ):
            test = project_test(project, each)
            if test and _builds_target(test, module, name):
                return True
    return False


def _builds_target(test: ProjectTest, module: Module, name: str) -> bool:
    """Whether one of a test's patches leads through the name, or has a gap that the name may fill."""
    targets = {patch_targets(home)[node] for home, node in patches_of(test)}
    if any(names_member(target, module, name) for target in targets):
        return True
    heads = (target.partition(UNKNOWN)[0].rpartition(".")[0] for target in targets if UNKNOWN in target)
    folders = module.path.split("/")[:-1]
    return any(not head or ends_in_module(head, module) or head.split(".")[-1] in folders for head in heads)


def _computing_names(project: Project) -> list[str]:
    return [path for path in suite_files(project) if project.text_fact(path, _COMPUTED_NAME.search)]


def _may_compute(test: Module, path: str, name: str) -> bool:
    """Whether a test may reach a name by a computed one, as in `setattr(module, each, fake)`."""
    for call in test.scopes.calls:
        if last_name(call.func) in _TAKE_A_NAME and call.args[1:]:
            owner, key = call.args[:2]
            is_module = Package(stem(path)) in test.meanings(owner) or (
                name in strings(test) and not isinstance(key, ast.Constant) and is_unresolved(test, owner)
            )
            if is_module and may_be_named(test, key, name):
                return True
    return False


def _may_concern(module: Module, test: str) -> bool:
    project = module.project
    return mentioned_by_test(project, test, *module_names(project, module.path)) or mentioned_by_test(
        project, test, *LOADER_WORDS, *TO_MODULE
    )


def suite_files_spelling(project: Project, name: str) -> list[str]:
    """The suite's files that have the name after a dot or a quote, or as a keyword that may set it."""

    def words() -> dict[str, set[str]]:
        return {path: project.text_fact(path, words_of) for path in suite_files(project)}

    def is_member(text: str) -> bool:
        as_keyword = f"{name}=" in text and any(word in text for word in _SET_BY_KEYWORD)
        return as_keyword or any(mark + name in text for mark in ".\"'")

    by_file = project.fact("words in tests", words)
    found = (path for path, held in by_file.items() if name in held and is_member(project.text(path)))
    return project.fact(("tests spelling", name), lambda: list(found))


def _sets_through_function(test: Module, name: str) -> bool:
    """Whether a test patches a name through a function's `__globals__` or `__module__`."""
    spelt = name in strings(test) or f".{name}" in strings(test) or f"{name}=" in test.source.text
    return mentions(test, TO_MODULE) and spelt


def _stands_in(test: Module, last: str) -> bool:
    """Whether a test puts an object of its own in `sys.modules`, under the module's name."""
    for table in module_table_uses(test):
        user = test.parents[table]
        removes = last_name(user) == "pop" or isinstance(getattr(user, "ctx", None), ast.Del)
        reads = isinstance(user, ast.Compare) or (type(user) is ast.Subscript and type(user.ctx) is ast.Load)
        named = (text for text in strings_around(Site(test, table)) if f".{text}".endswith(f".{last}"))
        if not removes and not reads and any(named):
            return True
    return False


def _patches(test: Module, module: Module, name: str, *, as_a_whole: bool = False) -> bool:
    """Whether a test patches a module's name, by `patch`, `patch.object`, `patch.multiple` or assignment.

    A patch of one of its members counts too, unless it must be replaced `as_a_whole`.
    """
    is_named = mentions(test, module_names(module.project, module.path))
    targets = (each for each in dotted_strings(test) if not as_a_whole or each.endswith(f".{name}"))
    if is_named and any(names_member(each, module, name) for each in targets):
        return True
    stores = (node for node in unresolved_attributes(test, name) if not isinstance(node.ctx, ast.Load))
    if is_named and not all(is_self(test, node.value) for node in stores):
        return True
    calls = [test.parents[node] for node in strings(test).get(name, ())]
    calls += (
        call
        for call in (test.scopes.calls if "multiple" in test.scopes.attributes else ())
        if last_name(call.func) == "multiple" and any(keyword.arg == name for keyword in call.keywords)
    )
    owners = (call.args[0] for call in calls if isinstance(call, ast.Call) and call.args)
    return any(
        Package(stem(module.path)) in test.meanings(owner)
        or ends_in_module(known_text(test, owner), module)
        or (is_named and is_unresolved(test, owner))
        for owner in owners
    )


def module_table_uses(module: Module) -> list[ast.expr]:
    """Each `sys.modules`, and each string by which a patch names it."""
    return [*module_tables(module), *strings(module).get("sys.modules", ())]


def strings_around(site: Site) -> Iterator[str]:
    """The string literals of the function, or else the top-level statement, that holds a node."""
    module, node = site
    around = module.scopes.function(node) or [node, *(a for a, _ in module.scopes.ancestors(node))][-2]
    return (each.value for each in walk(around) if isinstance(getattr(each, "value", None), str))
