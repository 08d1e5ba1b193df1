"""Follows a value through a test suite's own code: its names, attributes, helpers and fixtures."""

from __future__ import annotations

import ast

from dagfix_codemods.analysis.index.calls import argument, last_name
from dagfix_codemods.analysis.index.project import Module, Site, lasting, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.values.steps import Step, To

#: The scopes whose names other code reads as attributes.
_NAMESPACES = (ast.Module, ast.ClassDef)


def next_holders(module: Module, step: Step, suite: list[Module]) -> list[Site] | None:
    """The expressions that give a value once a step has stored or returned it.

    None if the step does something else, or leads out of sight.
    """
    match step:
        case Step(To.DROPPED) | Step(To.ENTERED, None):
            return []
        case Step(To.SAME, result):
            return [Site(module, result)]
        case Step(To.ASSIGNED | To.ENTERED | To.LOOPED, target):
            return reads_of_target(module, target, suite)
        case Step(To.RETURNED, function):
            return _results(function, suite)
        case Step(To.UNKNOWN, ast.Yield() as given):
            return _results(module.scopes.function(given), suite)
    return None


def reads_of_target(module: Module, target: ast.AST, suite: list[Module]) -> list[Site]:
    """The reads of what a target or a signature binds. For an item, those of its container."""
    while isinstance(target, ast.Subscript):
        target = target.value
    found: list[Site] = []
    bound = [target] if isinstance(target, (ast.Attribute, ast.arg)) else walk(target)
    # A signature also holds defaults and annotations, which it does not bind.
    for node in (each for each in bound if type(each) is ast.arg or type(target) is not ast.arguments):
        symbol = module.scopes.symbol_of.get(node)
        found += (Site(module, read) for read in (symbol.reads if symbol else ()))
        if isinstance(node, ast.Attribute) or (symbol and isinstance(symbol.scope.node, _NAMESPACES)):
            name = symbol.name if symbol else last_name(node)
            named = (Site(home, each) for home in suite for each in home.scopes.attributes.get(name, ()))
            found += (each for each in named if type(each.node.ctx) is ast.Load)
    return found


def _results(function: ast.AST | None, suite: list[Module]) -> list[Site] | None:
    if not isinstance(function, Def):
        return None
    renamed = [argument(mark, "name") for mark in function.decorator_list if isinstance(mark, ast.Call)]
    names = [function.name, *(getattr(each, "value", None) for each in renamed if each)]
    if not all(isinstance(name, str) for name in names):
        return None
    return [site for name in names for module in suite for site in _given_by(module, str(name))]


@remembered
def _given_by(module: Module, name: str) -> list[Site]:
    """The calls of a function, the parameters that pytest fills from it, and requests for it by name."""
    if name not in module.source.text:
        return []
    calls = _calls_by_last_name(module)
    requests = (
        call
        for call in calls.get("getfixturevalue", ())
        if call.args and getattr(call.args[0], "value", name) == name
    )
    found = [Site(module, call) for call in (*calls.get(name, ()), *requests)]
    for scope in module.scopes.of.values():
        symbol = scope.symbols.get(name)
        if symbol and symbol.bindings and isinstance(symbol.bindings[0], ast.arg):
            found += (Site(module, read) for read in symbol.reads)
    return found


@lasting
def _calls_by_last_name(module: Module) -> dict[str, list[ast.Call]]:
    calls: dict[str, list[ast.Call]] = {}
    for call in module.scopes.calls:
        calls.setdefault(last_name(call.func), []).append(call)
    return calls
