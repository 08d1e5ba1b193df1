"""Consecutive statements that build one value, and so move as one.

cursor = connection.cursor()
cursor.execute("select id from trips")
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.analysis.effects.purity import effect_in
from dagfix_codemods.analysis.index.project import Module, remembered
from dagfix_codemods.analysis.index.scopes import Symbol
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.values.mutation import direct_change
from dagfix_codemods.analysis.values.ownership import is_new, is_own
from dagfix_codemods.analysis.values.steps import To, outermost_part, root_of, steps

_CONTINUES = ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr | ast.If | ast.For
#: No hand-written value takes more, and it bounds the search.
_MAX_STATEMENTS = 40


class StatementGroup(ast.stmt):
    _fields = ("body",)
    body: list[ast.stmt]
    #: The names whose objects nothing else can see yet.
    fresh: frozenset[Symbol]


def group_around(module: Module, statement: ast.stmt) -> StatementGroup | None:
    return _groups(module, module.parents[statement]).get(statement)


@remembered
def _groups(module: Module, block: ast.Module | ast.FunctionDef | ast.With) -> dict[ast.stmt, StatementGroup]:
    found: dict[ast.stmt, StatementGroup] = {}
    for at, first in enumerate(block.body):
        carried_on = (each for each in _assigned(module, first) if _is_in(each, block.body[at + 1 : at + 2]))
        if first in found or not any(_is_changed(module, symbol) for symbol in carried_on):
            continue
        if group := _group_from(module, block.body[at : at + _MAX_STATEMENTS]):
            module.parents[group] = block
            found.update(dict.fromkeys(group.body, group))
    return found


def _group_from(module: Module, statements: list[ast.stmt]) -> StatementGroup | None:
    """The group that starts at these statements, up to the last that changes what an earlier one made."""
    bound: set[Symbol] = set()
    fresh: set[Symbol] = set()
    length = 0
    for count, statement in enumerate(statements, 1):
        names = (
            [node for node in walk(statement) if isinstance(node, ast.Name)]
            if isinstance(statement, _CONTINUES)
            else []
        )
        touched = [name for name in names if module.scopes.symbol_of.get(name) in bound]
        if (bound and not touched) or effect_in(module, statement, frozenset(fresh)):
            break
        changed = [name for name in touched if _changes(module, name)]
        if changed:
            length = count
        for symbol in _assigned(module, statement):
            bound.add(symbol)
            (fresh.add if _is_fresh(module, getattr(statement, "value", None), fresh) else fresh.discard)(
                symbol
            )
    if not length:
        return None
    group, first, last = StatementGroup(), statements[0], statements[length - 1]
    group.body, group.fresh = statements[:length], frozenset(fresh)
    group.lineno, group.col_offset = first.lineno, first.col_offset
    group.end_lineno, group.end_col_offset = last.end_lineno, last.end_col_offset
    return group


def _assigned(module: Module, statement: ast.stmt) -> Iterator[Symbol]:
    match statement:
        case ast.Assign([ast.Name() as target]) | ast.AnnAssign(ast.Name() as target, _, ast.expr()):
            yield module.scopes.symbol_of[target]


def _is_in(symbol: Symbol, statements: list[ast.stmt]) -> bool:
    """Whether the lines of these statements mention a name. Each statement of a group uses an earlier one."""
    lines = (getattr(node, "lineno", 0) for node in (*symbol.reads, *symbol.bindings))
    return any(each.lineno <= line <= (each.end_lineno or 0) for line in lines for each in statements)


def _is_changed(module: Module, symbol: Symbol) -> bool:
    return len(symbol.bindings) > 1 or any(_changes(module, read) for read in symbol.reads)


def _changes(module: Module, name: ast.Name) -> bool:
    """Whether this mention of a name binds it, changes its object, or calls its method for the effect."""
    if not isinstance(name.ctx, ast.Load) or direct_change(module, name):
        return True
    [step, *_] = steps(module, outermost_part(module, name))
    return step.to is To.METHOD and isinstance(module.parents[step.node], ast.Expr)


def _is_fresh(module: Module, value: ast.expr | None, fresh: set[Symbol]) -> bool:
    return value is not None and (
        is_new(module, value)
        or (module.scopes.symbol_of.get(root_of(value)) in fresh and is_own(module, value, frozenset(fresh)))
    )
