"""The values that an expression may have, over all the calls of the function that holds it."""

from __future__ import annotations

import ast

from dagfix_codemods.analysis.index.calls import callee, is_self
from dagfix_codemods.analysis.index.project import Module
from dagfix_codemods.analysis.timing.callers import callers, has_unseen_callers
from dagfix_codemods.analysis.timing.class_users import attribute_uses
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.values.evaluate import Frame, Value, called_with, known_text, string, turns
from dagfix_codemods.analysis.values.text import UNKNOWN

_MAX_CALL_DEPTH = 2


def possible_texts(module: Module, node: ast.expr) -> set[str]:
    """An expression's text in each call and turn of a loop, with UNKNOWN for what source does not show."""
    if UNKNOWN not in (text := known_text(module, node)):
        return {text}
    values = _values_stored(module, node) or [(module, node)]
    return {
        string(Value(home, value, frame))
        for home, value in values
        for frame in _frames(home, value, _MAX_CALL_DEPTH)
    }


def _values_stored(module: Module, node: ast.expr) -> list[tuple[Module, ast.expr]]:
    """What is assigned to an attribute of `self`. Empty if it may get a value in another way too."""
    if not isinstance(node, ast.Attribute) or not is_self(module, node.value):
        return []
    stores = [each for each in attribute_uses(module, node.attr) if type(each.node.ctx) is not ast.Load]
    homes = {module, *(each.module for each in stores)}
    classes = (
        scope for home in homes for scope in home.scopes.of.values() if type(scope.node) is ast.ClassDef
    )
    if any(node.attr in scope.symbols for scope in classes):
        return []
    values = [(home, value) for home, store in stores if (value := home.assigned_to(store))]
    return values if len(values) == len(stores) else []


def _frames(module: Module, node: ast.AST, depth: int) -> list[Frame]:
    """The values of the names round a node, for each turn of its loops and each call of its function."""
    function = module.scopes.function(node)
    calls = callers(module, function) if function and depth else []
    outer = [Value(module, node).frame]
    if function and calls and not has_unseen_callers(module, function):
        targets = [
            callee(*site) if role is Role.CALL and isinstance(site.node, ast.Call) else None
            for role, site in calls
        ]
        if all(target and target.function is function for target in targets):
            outer = [
                called_with(Value(*site, frame), target)
                for (_, site), target in zip(calls, filter(None, targets), strict=True)
                for frame in _frames(*site, depth - 1)
            ]
    return [turn for frame in outer for turn in turns(Value(module, node, frame))]
