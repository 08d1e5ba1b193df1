"""Whether an object, or a part of it, is changed in place by way of one read of it."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.analysis.calls import callee, last_name, parameter, passed_to
from dagfix_codemods.analysis.effects import certain_change, change_to
from dagfix_codemods.analysis.module import Module, Site, remembered
from dagfix_codemods.analysis.tree import walk

_GIVES_PARTS = ("get", "items", "values")
_PASSES_ITEMS = ("enumerate", "zip", "sorted", "reversed")


@remembered
def is_changed_by(module: Module, read: ast.expr) -> bool:
    """Also through a loop's variable, a local name, or a parameter or method of the project's own."""
    if change_to(module, read):
        return True
    todo = [Site(module, read)]
    seen = set(todo)
    for site in todo:
        if certain_change(*site):
            return True
        fresh = [each for each in _holders(*site) if each not in seen]
        seen.update(fresh)
        todo += fresh
    return False


def _holders(module: Module, node: ast.expr) -> Iterator[Site]:
    """The next expressions that give the object or its parts."""
    parent = module.parents[node]
    match parent:
        case ast.Subscript(owner) | ast.Attribute(owner) if owner is node:
            yield Site(module, parent)
        case ast.Call(ast.Attribute(_, method) as func) if func is node:
            if (target := callee(module, parent)) and target.bound and target.function.args.args:
                yield from _reads(target.module, target.function.args.args[0])
            elif method in _GIVES_PARTS:
                yield Site(module, parent)
        case ast.For(names, looped) | ast.comprehension(names, looped) if looped is node:
            yield from _reads(module, names)
        case ast.Assign([ast.Name() as name]) if module.scopes.function(name):
            yield from _reads(module, name)
        case ast.Call() | ast.keyword() if passed := passed_to(module, node):
            if (target := callee(module, passed[0])) and (landing := parameter(target, passed[1])):
                yield from _reads(target.module, landing)
            elif last_name(passed[0].func) in _PASSES_ITEMS:
                yield Site(module, passed[0])


def _reads(module: Module, target: ast.AST) -> Iterator[Site]:
    names = [target] if isinstance(target, ast.arg) else walk(target)
    symbols = map(module.scopes.symbol_of.get, names)
    return (Site(module, read) for symbol in symbols if symbol for read in symbol.reads)
