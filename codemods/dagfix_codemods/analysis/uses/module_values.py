"""Follows a module that a test holds as a value, to see whether it leaves the test's own code."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from functools import partial

from dagfix_codemods.analysis.index.calls import callee, last_name
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.uses.suite_flow import next_holders, reads_of_target
from dagfix_codemods.analysis.uses.temporary_patches import patch_targets
from dagfix_codemods.analysis.values.steps import At, Step, To, trace

#: These run none of a module's functions. What they return may be the module.
_ONLY_LOOK = ("builtins.", "inspect.", "importlib.", "sys.modules.", "pytest.param")
_LISTS_MEMBERS = ("builtins.getattr", "builtins.vars", "builtins.dir", "inspect.getmembers")
_TAKE_A_NAME = ("setattr", "delattr", "object", "spy", "exec_module")


def is_handed_over(value: Site, suite: list[Module]) -> bool:
    """Whether a module may get to a function outside these files, as in `doctest.testmod(module)`."""
    return any(trace([At(*value, None)], partial(_advance, suite)))


def _advance(suite: list[Module], at: At[None], step: Step) -> Iterable[At[None] | Site]:
    """Takes one step with a module. A `Site` is where it gets to code outside the suite."""
    module = at.module
    match step:
        case Step(To.ATTRIBUTE | To.METHOD | To.OVERWRITTEN | To.CALLED | To.TESTED | To.OPERAND | To.KEY):
            return []
        case Step(To.UNKNOWN, ast.Assert()):
            return []
        case Step(To.ASSIGNED, ast.Subscript(table)) if module.qualified(table) == "sys.modules":
            return []  # who imports it from there is found by that import
        case Step(To.ARGUMENT | To.UNPACKED, ast.Call() as call):
            holders = _given_to(module, call, suite)
        case Step(To.CONTAINER | To.UNPACKED | To.ITEM, result):
            holders = [Site(module, result)]
        case _:
            holders = next_holders(module, step, suite)
    return [at.site] if holders is None else [At(*each, None) for each in holders]


def _given_to(module: Module, call: ast.Call, suite: list[Module]) -> list[Site] | None:
    dotted, name = module.qualified(call.func), last_name(call.func)
    if target := callee(module, call):
        return reads_of_target(target.module, target.function.args, suite) if target.module in suite else None
    if dotted.startswith(_ONLY_LOOK):
        return [] if dotted in _LISTS_MEMBERS else [Site(module, call)]
    return [] if name in _TAKE_A_NAME or name.startswith("assert") or call in patch_targets(module) else None
