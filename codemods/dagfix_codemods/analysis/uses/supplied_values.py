"""Tests that supply Variables or Connections, and so depend on when a look-up is made."""

from __future__ import annotations

import ast
import re

from dagfix_codemods.analysis.index.calls import last_name
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.checked_files import checked_as_text
from dagfix_codemods.analysis.uses.doctests import seen_by_doctest
from dagfix_codemods.analysis.uses.fake_answers import has_state, minds_arguments
from dagfix_codemods.analysis.uses.fakes import is_set_for_good, runs_at_start
from dagfix_codemods.analysis.uses.lasting_patches import runs_alike, spans_each_test
from dagfix_codemods.analysis.uses.project_tests import (
    ProjectTest,
    tests_mentioning,
    tests_reaching,
)
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.analysis.uses.temporary_patches import patch_targets
from dagfix_codemods.analysis.uses.uses import live_uses, uses
from dagfix_codemods.analysis.uses.watched_mocks import is_mock_watched, patches_of
from dagfix_codemods.analysis.values.evaluate import Value, entries, known_text
from dagfix_codemods.analysis.values.steps import steps
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.causes import Cause
from dagfix_codemods.model import Refusal

_PREFIXES = ("AIRFLOW_VAR_", "AIRFLOW_CONN_")
_SOURCES = ("Variable", "BaseHook", "get_connection", "get_variable")
_WORDS = (*_PREFIXES, *_SOURCES, "environ", "setenv")
_SOURCE_PATH = rf"(?:\w+\.)+(?:{'|'.join(_SOURCES)})[\w.]*"
_SET = "airflow.Variable.set"
_WATCHES = ("raises", "assertRaises", "assert_called", "assert_any_call", "assert_has_calls", "call_")
_EXPECTS_FAILURE = ("xfail", "expectedFailure")
_SAME_VALUES = "set the values once for all tests, at the top of conftest.py"


def patched_lookup(site: Site) -> Refusal | None:
    """Why a look-up must stay, if a test replaces its module's `Variable` and expects the call there."""
    module, receiver = site.module, site.node.func
    while isinstance(receiver, ast.Attribute):
        receiver = receiver.value
    symbol = module.scopes.symbol_of.get(receiver)
    return uses(module, symbol).patched if symbol else None


def supplied_by_test(lookup: Site) -> Refusal | None:
    """Why a look-up cannot be made later: a test may run the code with other values than it loads it with."""
    tests = (_test_of_a_later_lookup(module) for module in importing_makes(lookup))
    return (
        patched_lookup(lookup) or _refusal(next(filter(None, tests), None)) or checked_as_text(lookup.module)
    )


def varied_by_test(module: Module) -> Refusal | None:
    """Why a module's look-ups cannot be cached for the life of a process."""
    return _refusal(_test_of_a_cache(module)) or checked_as_text(module)


def answered_in_order(module: Module) -> Refusal | None:
    """Why a module must make each of its look-ups: a fake may give the answer of one to the next."""
    found = (patch for test, patch in _fakes_at_load(module) if has_state(test, patch))
    return _faked(module, next(found, None), "may answer each call differently")


def faked_unlike_cache(module: Module) -> Refusal | None:
    """Why look-ups cannot go through a cache, which calls `Variable.get` with other arguments."""
    for test, patch in _fakes_at_load(module):
        target = patch_targets(patch.module)[patch.node]
        if target.endswith((".Variable", ".get", UNKNOWN)) and minds_arguments(test, patch):
            return _faked(module, patch, "may not take the arguments that a cache passes")
    return None


def _faked(module: Module, patch: Site | None, fault: str) -> Refusal | None:
    if patch is None:
        return None
    return Refusal(Cause.PATCHED, f"the fake at {patch.seen_from(module)} {fault}", _SAME_VALUES)


@remembered
def _fakes_at_load(module: Module) -> list[tuple[ProjectTest, Site]]:
    """The patches of how Variables are fetched that may be in force while a test loads a module."""
    return [
        (test, patch)
        for test in tests_reaching(module.project, module.path, *_SOURCES)
        for patch in patches_of(test)
        if "variable" in patch_targets(patch.module)[patch.node].lower()
        and may_hold_at_load(patch, test.loads_of(module.path))
    ]


def may_hold_at_load(change: Site, loads: list[Site]) -> bool:
    """Whether a change may be in force during a load. One that a test makes ends with that test."""
    later = [load for load in loads if not runs_at_start(*load)]
    maker = _test_around(*change)
    if maker is None:
        return bool(later) or runs_at_start(*change)
    return any(_test_around(*load) in (maker, None) for load in later)


def _test_around(module: Module, node: ast.AST) -> Def | None:
    """The test function that holds a node, or that it decorates."""
    for above, _ in module.scopes.ancestors(node):
        if isinstance(above, Def) and above.name.startswith("test"):
            marks = (last_name(getattr(each, "func", each)) for each in above.decorator_list)
            return None if "fixture" in marks else above
    return None


def varied_after_loading(module: Module) -> Refusal | None:
    """Why a value cannot be kept for the life of a module: a test may call its functions with another."""
    return _refusal(_test_of_a_later_lookup(module))


def watched_by_test(module: Module) -> Refusal | None:
    """Why a call cannot leave a constructor: a test may expect it to fail there, or to have been made."""
    for test in tests_reaching(module.project, module.path, *_WATCHES, *_EXPECTS_FAILURE, "except", "patch"):
        nodes = (node for _, statement in test.code for node in walk(statement))
        watches = any(map(_watches, nodes)) or any(is_mock_watched(test, each) for each in patches_of(test))
        # Loading a DAG runs its constructors too.
        if watches and (test.runs(module.path) or _watches_lookups(test, module)):
            reason = f"{test.path} may expect the constructor to make this call, or to fail in it"
            return Refusal(Cause.PATCHED, reason, "move it by hand, and have the test run the task")
    return seen_by_doctest(module)


def _watches_lookups(test: ProjectTest, module: Module) -> bool:
    return any(is_mock_watched(test, site) for site in _supplies(test, module))


def _watches(node: ast.AST) -> bool:
    name = node.name if isinstance(node, ast.alias) else last_name(node)
    return isinstance(node, ast.ExceptHandler) or name.startswith((*_WATCHES, *_EXPECTS_FAILURE))


def _refusal(test: str | None) -> Refusal | None:
    reason = f"{test} supplies Variables at a moment that would no longer be the right one"
    return Refusal(Cause.PATCHED, reason, _SAME_VALUES) if test else None


def importing_makes(site: Site) -> list[Module]:
    """The files whose import may run a node. A test's own call of a function is not one that moves."""
    module, node = site
    function = module.scopes.function(node)
    if not tests_mentioning(module.project, ""):
        return []
    if not isinstance(function, Def) or module.parents[function] is not module.tree:
        return [module]
    reads = live_uses(module, module.scopes.symbol_of[function]).reads
    return list(dict.fromkeys(read.module for read in reads)) or [module]


@remembered
def _test_of_a_later_lookup(module: Module) -> str | None:
    path = module.path
    for test in tests_reaching(module.project, path, *_WORDS):
        loads = test.loads_of(path)
        supplies = [site for site in _supplies(test, module) if not spans_each_test(site, loads)]
        if supplies and (test.runs(path) or any(is_watched(*load) for load in loads)):
            return test.path
        if _watches_lookups(test, module):
            return test.path
        # A module is imported once, so other tests get it as this one loaded it.
        imports = [load for load in loads if load not in test.bags]
        if any(may_hold_at_load(site, imports) for site in supplies if imports) and any(
            other.runs(path) for other in tests_reaching(module.project, path, "")
        ):
            return test.path
    return None


def _test_of_a_cache(module: Module) -> str | None:
    """A test that runs the code, or that looks at DAGs which may be loaded with several sets of values."""
    project, path = module.project, module.path
    tests = [test for test in tests_reaching(project, path, *_WORDS) if _supplies(test, module)]
    if not tests:
        return None
    if running := next((test for test in tests if test.runs(path)), None):
        return running.path
    everyone = list(tests_reaching(project, path, ""))
    sites = [site for test in everyone for site in (*test.loads_of(path), *_supplies(test, module))]
    [place, *others] = {Site(m, m.scopes.function(node)) for m, node in sites}
    loads = {site for test in everyone for site in test.loads_of(path)}
    is_alike = not others and len(loads) == 1 and runs_alike(*place)
    looks = any(test.opens_bag or not test.bags for test in everyone)
    return tests[0].path if looks and not is_alike else None


def _supplies(test: ProjectTest, module: Module) -> list[Site]:
    """Where a test gives the module a value that need not last."""
    return [site for site in test.select(_supplying) if not _is_for_good(*site) and _affects(site, module)]


@remembered
def _supplying(module: Module) -> list[ast.expr]:
    """Each spelling of an `AIRFLOW_VAR_*`, and each use of `Variable` or of a patch's way to it."""
    found: list[ast.expr] = []
    for text, nodes in strings(module).items():
        if text.startswith(_PREFIXES) or text in _SOURCES or re.fullmatch(_SOURCE_PATH, text):
            found += nodes
    for call in module.scopes.calls:
        found += (k.value for k in call.keywords if k.arg and k.arg.startswith(_PREFIXES))
        if any(
            module.qualified(each) in ("airflow.Variable", "airflow.BaseHook") for each in call.args[:1]
        ) or _sets_unknown_keys(module, call):
            found.append(call)
    return [*found, *module.calls_by_name.get(_SET, ())]


def _sets_unknown_keys(module: Module, call: ast.Call) -> bool:
    match last_name(call.func), call.args:
        case "setenv", [key, *_]:
            return known_text(module, key).startswith(UNKNOWN)
        case "dict", [table, values] if "os.environ" in (module.qualified(table), known_text(module, table)):
            return not entries(Value(module, values)).complete
    return False


def _is_ever_emptied(module: Module) -> bool:
    tables = (node for node in module.scopes.attributes.get("environ", ()) if runs_at_start(module, node))
    return any(step.name in ("clear", "popitem") for table in tables for step in steps(module, table))


def _is_for_good(module: Module, supply: ast.expr) -> bool:
    """Whether `os.environ[...] = ...` or `Variable.set(...)` runs as pytest starts, and is never undone."""
    if isinstance(supply, ast.Call) and module.qualified(supply.func) == _SET:
        return runs_at_start(module, supply)
    for above, _ in module.scopes.ancestors(supply):
        match above:
            case ast.Subscript(table) | ast.Call(ast.Attribute(table)):
                if module.qualified(table) == "os.environ":
                    return is_set_for_good(module, table) and not _is_ever_emptied(module)
    return False


def _affects(supply: Site, module: Module) -> bool:
    """Whether a test's patch reaches a module's look-ups.

    `patch("other.Variable")` is for that module alone, and `patch("other.Variable.get")` for all.
    """
    text = getattr(supply.node, "value", None)
    if not isinstance(text, str) or not text.endswith(".Variable") or text.startswith("airflow."):
        return True
    return module.path in map(
        module.project.locator.file, module.project.locator.find(supply.module.path, text.rpartition(".")[0])
    )


def is_watched(module: Module, load: ast.AST) -> bool:
    """Whether the function that loads a file expects that to fail, or asks a mock what was called."""
    function = module.scopes.function(load)
    names = (node.attr for node in (walk(function) if function else ()) if isinstance(node, ast.Attribute))
    return any(name.startswith(_WATCHES) for name in names)
