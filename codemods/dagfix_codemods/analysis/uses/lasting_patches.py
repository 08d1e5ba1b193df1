"""Whether what a conftest.py sets up stays in place from a file's load to the end of each test."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from functools import partial

from dagfix_codemods.analysis.index.calls import argument, is_self, last_name
from dagfix_codemods.analysis.index.project import Module, Project, Site, holds_any, remembered
from dagfix_codemods.analysis.index.scopes import Def, Function
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.project_tests import PYTEST_FIXTURES, suite_files
from dagfix_codemods.analysis.uses.suite_flow import next_holders
from dagfix_codemods.analysis.uses.temporary_patches import patch_holding
from dagfix_codemods.analysis.values.steps import At, Step, To, trace

_LAST_HOOKS = ("pytest_unconfigure", "pytest_sessionfinish")


def spans_each_test(supply: Site, loads: list[Site]) -> bool:
    """Whether a conftest.py's autouse fixture makes it before these loads, and keeps it while a test runs."""
    module, node = supply
    fixture = module.scopes.function(node)
    if not isinstance(fixture, Def) or not module.path.endswith("conftest.py"):
        return False
    if not _option(fixture, "autouse") or not runs_alike(module, fixture):
        return False
    blocks = (above for above, _ in module.scopes.ancestors(node) if isinstance(above, ast.With))
    loaders = [load.module.scopes.function(load.node) for load in loads]
    comes_first = all(each and (_option(fixture, "scope") or not _is_shared(each)) for each in loaders)
    own = (load.node for load, loader in zip(loads, loaders, strict=True) if loader is fixture)
    is_late = any(each.lineno < node.lineno for each in own) and not _follows_yield(module, node)
    return comes_first and not is_late and all(map(_yields, blocks)) and not may_end_early(module, node)


@remembered
def may_end_early(module: Module, node: ast.AST) -> bool:
    """Whether the patch at, or around, a node may be undone while a test has yet to run its code."""
    patch = patch_holding(module, node)
    if not isinstance(patch, ast.Call):
        return False
    fixture = module.scopes.function(patch)
    is_of_mock = "patch" in (last_name(patch.func), last_name(getattr(patch.func, "value", patch)))
    undoing = _undoing(module.project, "stopall" if is_of_mock else "undo")
    if not all(_is_teardown(*each, fixture) for each in undoing):
        return True
    return is_of_mock and any(trace([At(module, patch, None)], partial(_follow_patcher, fixture, patch)))


def _undoing(project: Project, method: str) -> list[Site]:
    paths = (path for path in suite_files(project) if project.text_fact(path, holds_any, (f".{method}",)))
    modules = filter(None, map(project.module_or_none, paths))
    return [Site(m, node) for m in modules for node in m.scopes.attributes.get(method, ())]


def _follow_patcher(
    fixture: Function | None, patch: ast.Call, at: At[None], step: Step
) -> Iterable[At[None] | bool]:
    """Takes one step with a patch. True is a use that may end it early."""
    module = at.module
    if not module.qualified(patch.func):  # `mocker.patch` gives the mock, which only `mocker.stop` ends
        if step.to is To.ARGUMENT and last_name(step.node.func) == "stop":
            return [True]
        return [At(*each, None) for each in next_holders(module, step, [module]) or ()]
    match step:
        case Step(To.METHOD, _, "start") | Step(To.DROPPED):
            return []
        case Step(To.METHOD | To.ATTRIBUTE, use, "stop"):
            return [not _is_teardown(module, use, fixture)]
        case Step(To.ENTERED) | Step(To.ARGUMENT, ast.Call(ast.Attribute(_, "enter_context"))):
            blocks = [each for each, _ in module.scopes.ancestors(at.node) if isinstance(each, ast.With)]
            return [not blocks or not all(map(_yields, blocks))]
        case Step(To.CONTAINER, result):
            return [at.on(result)]
        case Step(To.ASSIGNED | To.LOOPED):
            return [At(*each, None) for each in next_holders(module, step, [module]) or ()]
    return [True]


def _is_teardown(module: Module, node: ast.AST, fixture: Function | None) -> bool:
    """Whether a node runs only once the tests are over that a fixture, or else the whole run, is for."""
    function = module.scopes.function(node)
    if runs_at_end(module, node):
        return True
    if fixture is None or (function is not fixture and _option(fixture, "scope")):
        return False
    is_put_off = last_name(getattr(module.parents[node], "func", node)) in ("addfinalizer", "addCleanup")
    is_named = getattr(function, "name", "").lower().startswith("teardown")
    return is_put_off or is_named or _follows_yield(module, node)


def runs_at_end(module: Module, node: ast.AST) -> bool:
    """Whether a node runs after the last test."""
    function = module.scopes.function(node)
    if getattr(_option(function, "scope"), "value", "") == "session":
        return _follows_yield(module, node)
    is_put_off = module.qualified(getattr(module.parents[node], "func", node)) == "atexit.register"
    return is_put_off or getattr(function, "name", "") in _LAST_HOOKS


def _follows_yield(module: Module, node: ast.AST) -> bool:
    """Whether a node is in the part of a fixture that runs after the test."""
    function = module.scopes.function(node)
    marks = (last_name(getattr(each, "func", each)) for each in getattr(function, "decorator_list", ()))
    pauses = _yields(function) if function and "fixture" in marks else []
    return bool(pauses) and all(each.lineno < module.scopes.statement(node).lineno for each in pauses)


def _yields(code: ast.AST) -> list[ast.Yield]:
    return [each for each in walk(code) if isinstance(each, ast.Yield)]


def _is_shared(function: Function) -> bool:
    """Whether pytest runs it once for several tests."""
    name = getattr(function, "name", "")
    return bool(_option(function, "scope")) or name.lower().endswith(("class", "module"))


def _option(function: Function | None, name: str) -> ast.expr | None:
    marks = (each for each in getattr(function, "decorator_list", ()) if isinstance(each, ast.Call))
    return next(filter(None, (argument(mark, name) for mark in marks)), None)


def runs_alike(module: Module, function: Function | None) -> bool:
    """Whether pytest runs a test or fixture the same way each time, having nothing to pass that may vary."""
    if not isinstance(function, Def):
        return function is None
    taken = (arg for arg in function.args.args if not is_self(module, arg))
    is_called = bool(module.scopes.symbol_of[function].reads)
    return not is_called and all(arg.arg in PYTEST_FIXTURES - {"request"} for arg in taken)
