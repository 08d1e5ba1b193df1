"""Find the keywords on which it depends whether an operator's constructor raises."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from operator_table.constructors import constructor_code
from operator_table.sources import Function, called_name, find_function, parent, strings, walk


def checked_keywords(operator: type) -> set[str]:
    """The parameters that a condition of a `raise` reads, or that a function which may raise is given."""
    code = constructor_code(operator)
    raising = {function.node.name for function in code if _raises(function)} - {"__init__"}
    names = {name for function in code for test in _tests(function, raising) for name in _names(test)}
    assignments = [
        (set().union(*map(_names, getattr(node, "targets", None) or [node.target])), _names(node.value))
        for function in code
        for node in walk(function.node)
        if isinstance(node, (ast.Assign, ast.AnnAssign, ast.NamedExpr)) and node.value
    ]
    while more := {name for bound, read in assignments if bound & names for name in read} - names:
        names |= more
    return names & {name for function in code for name in function.parameters()}


def _tests(function: Function, raising_methods: set[str]) -> Iterator[ast.AST]:
    """The expressions that decide whether a function raises."""
    raises = _raises(function)
    for node in walk(function.node):
        if isinstance(node, ast.Assert):
            yield node.test
        elif isinstance(node, ast.Raise) or (raises and isinstance(node, ast.Return)):
            yield from _conditions(node)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            helper = find_function(function.module, node.func.id)
            yield from [node] if helper and _raises(helper) else []
        elif isinstance(node, ast.Call) and called_name(node) in raising_methods:
            yield from (*node.args, *node.keywords)  # the method may know them by other names


def _raises(function: Function) -> bool:
    return any(isinstance(node, (ast.Raise, ast.Assert)) for node in walk(function.node))


def _conditions(node: ast.AST) -> Iterator[ast.AST]:
    while not isinstance(node, ast.FunctionDef):
        node = parent(node)
        if isinstance(node, (ast.If, ast.While)):
            yield node.test
        elif isinstance(node, ast.For):
            yield node.iter
        elif isinstance(node, ast.Try):
            yield from node.body


def _names(tree: ast.AST) -> set[str]:
    """The names, attributes and strings in some code. `self._name` counts as `name`."""
    spelt = {getattr(node, "id", getattr(node, "attr", "")) for node in walk(tree)} | strings(tree)
    return {name.lstrip("_") for name in spelt} - {"", "self"}
