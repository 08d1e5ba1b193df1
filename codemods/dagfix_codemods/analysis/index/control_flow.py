"""The order in which the code of one function or file runs, and whether it always does."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

from dagfix_codemods.analysis.index.project import Module, lasting
from dagfix_codemods.analysis.index.scopes import Comprehension, Function, Symbol
from dagfix_codemods.analysis.index.tree import children
from dagfix_codemods.libraries.packages import is_standard

_BRANCHES = ast.If, ast.IfExp, ast.Try, ast.TryStar, ast.Match, ast.BoolOp


def start_of(node: Any) -> tuple[int, int]:
    return node.lineno, node.col_offset


def loops_around(module: Module, node: ast.AST) -> Iterator[ast.For | ast.While | Comprehension]:
    """The loops that can run a node several times in one run of its function, innermost first."""
    below: set[ast.AST] = set()
    for parent, child in module.scopes.ancestors(node):
        below.add(child)
        if isinstance(parent, Function):
            break
        if (
            isinstance(parent, ast.While)
            or (isinstance(parent, ast.For) and child is not parent.iter)
            or (isinstance(parent, Comprehension) and parent.generators[0].iter not in below)
        ):
            yield parent


def in_loop(module: Module, node: ast.AST) -> bool:
    return next(loops_around(module, node), None) is not None


def is_conditional(module: Module, node: ast.AST) -> bool:
    """Whether a branch or an early exit may pass a node by, in a run of its function or file."""
    for parent, child in module.scopes.ancestors(node):
        if isinstance(parent, _BRANCHES) and child is not getattr(parent, "test", None):
            return True
        body = () if isinstance(parent, ast.Module) else getattr(parent, "body", ())
        if isinstance(body, list) and child in body and any(map(may_leave, body[: body.index(child)])):
            return True
        if isinstance(parent, Function):
            break
    return False


def may_leave(code: ast.AST, exits: tuple[type, ...] = (ast.Return, ast.Continue, ast.Break)) -> bool:
    """Whether a statement holds a jump out of its block, other than a `raise`."""
    if isinstance(code, (Function, ast.expr)):
        return False
    inner = (ast.Return,) if isinstance(code, (ast.For, ast.While)) else exits
    return isinstance(code, exits) or any(may_leave(child, inner) for child in children(code))


def runs_before(module: Module, first: ast.AST, second: ast.AST) -> bool:
    """Whether `first` has run for the last time, if at all, when `second` starts, in one function's run."""
    if module.scopes.function(first) is not module.scopes.function(second):
        return False
    shares_loop = not set(loops_around(module, first)).isdisjoint(loops_around(module, second))
    return start_of(first) < start_of(second) and not shares_loop


def surely_precedes(module: Module, statement: ast.AST, node: ast.AST) -> bool:
    """Whether an earlier statement has run whenever a later node does."""
    while isinstance(module.parents[statement], ast.With):
        statement = module.parents[statement]
    block = module.parents[statement]
    for parent, child in module.scopes.ancestors(node):
        if parent is block:
            return (statement in block.body) == (child in block.body)
    return False


@lasting
def binding_at(module: Module, read: ast.Name) -> ast.AST | None:
    """What bound the name that is read here, if only one thing can have."""
    scopes = module.scopes
    symbol = scopes.symbol_of.get(read)
    if symbol is None or len(symbol.bindings) == 1:
        return symbol.bindings[0] if symbol else None
    if any(scopes.scope(each) is not symbol.scope for each in (read, *symbol.bindings) if _is_name(each)):
        return None
    statement = scopes.statement(read)
    earlier = [b for b in symbol.bindings if start_of(scopes.statement(b)) < start_of(statement)]
    if not earlier:
        return None
    last = max(earlier, key=start_of)
    # A later binding in a loop around the read reaches it on the next turn.
    loops = set(loops_around(module, read)).difference(loops_around(module, last))
    if loops and any(not loops.isdisjoint(loops_around(module, b)) for b in symbol.bindings):
        return None
    return last if surely_precedes(module, scopes.statement(last), read) else None


def _is_name(node: ast.AST) -> bool:
    return type(node) is ast.Name


def overriding_star(module: Module, symbol: Symbol) -> ast.alias | None:
    """A later `import *` that may give a global another value, as a file of local settings does."""
    for star in module.star_imports if symbol.scope is module.scopes.top else ():
        source = module.parents[star].module or ""
        if star.lineno < getattr(symbol.bindings[0], "lineno", 0):
            continue
        given = module.star_meanings(star, symbol.name)
        unseen = given is None and not (is_standard(source) or source.startswith("airflow"))
        if unseen or (given and given != module.name_meanings(symbol)):
            return star
    return None
