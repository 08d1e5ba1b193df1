"""What an accessor is called, and how it is written."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator

from dagfix_codemods.accessors import is_one_line
from dagfix_codemods.analysis.effects.parse_work import parse_time_work
from dagfix_codemods.analysis.index.calls import callee
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def, Symbol
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.parse_calls import runs_once
from dagfix_codemods.analysis.timing.when import MAYBE_PARSE, when
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.analysis.values.kinds import kind_of
from dagfix_codemods.edits import Accessor, Body, EarlyCall
from dagfix_codemods.fixes.local_names import snake_case
from dagfix_codemods.fixes.move.early_call import always_binds
from dagfix_codemods.fixes.move.movable import Movable
from dagfix_codemods.fixes.places import is_free
from dagfix_codemods.libraries.calls import Kind
from dagfix_codemods.source import comments

#: With this many settings in a module, a `def` for each would bury the list.
_MANY_SETTINGS = 3
#: The lines of a look-up with a line for each argument.
_WRAPPED_CALL = 5
_MANY_READS = 3
_MOST_REPEATED_LINES = 3


def accessor_name(module: Module, symbol: Symbol) -> str | None:
    """A free name for a global's accessor.

    Two fixes that choose the same name clash, and the second then takes the next.
    """
    modules = {module, *(site.module for site in uses(module, symbol).imports)}
    private = "_" if symbol.name.startswith("_") else ""
    names = (f"{private}{verb}_{snake_case(symbol.name.lstrip('_'))}" for verb in ("get", "fetch", "cached"))
    return next((name for name in names if all(is_free(each, name) for each in modules)), None)


def existing_accessor(movable: Movable) -> str:
    """The `get_x` of a statement `X = get_x()`, if a call of it can stand for each read of `X`."""
    module, scopes = movable.module, movable.module.scopes
    match movable.statement:
        case ast.Assign([ast.Name()], ast.Call(ast.Name(name) as function, [], []) as call):
            target, symbol = callee(module, call), scopes.symbol_of.get(function)
        case _:
            return ""
    known = uses(module, movable.symbols[0])
    stands_for_it = (
        target
        and runs_once(target.module, target.function)
        and symbol
        and symbol.scope is scopes.top
        and len(symbol.bindings) == 1
        and not known.elsewhere(module)
        and all(scopes.scope(read).lookup(name) is symbol for _, read in known.reads)
        and not module.project.containing("cache_clear")
    )
    return name if stands_for_it else ""


def accessor_for(movable: Movable, symbol: Symbol, name: str, cache: str) -> Accessor:
    module, statement = movable.module, movable.statement
    is_assignment = isinstance(statement, (ast.Assign, ast.AnnAssign)) and len(movable.symbols) == 1
    value = module.assigned_to(symbol.bindings[0]) if is_assignment else None
    docstring = f"Fetch the {snake_case(symbol.name).strip('_').replace('_', ' ')} on first use."
    accessor = Accessor(name, cache, docstring=docstring * module.settings.needs_docstrings)
    if value is None:
        return accessor._replace(result=symbol.name)
    returns = _return_type(module, statement)
    is_bare_call = isinstance(value, ast.Call) and not (value.args or value.keywords)  # a needless lambda
    one_line = (
        module.parents[statement] is module.tree
        and not (returns or is_bare_call or "(" in cache or comments(module.source.text_of(statement)))
        and not isinstance(value, (ast.Dict, ast.List, ast.Tuple, ast.Lambda))
        and (value.end_lineno or 0) - value.lineno < (_WRAPPED_CALL if isinstance(value, ast.Call) else 1)
        and _lists_settings(module)
    )
    return accessor._replace(returns=returns, one_line=one_line)


def is_much_to_copy(movable: Movable, tasks: int) -> bool:
    """Whether a copy in each task would repeat more than a reviewer accepts."""
    lines = (movable.statement.end_lineno or 0) - movable.statement.lineno + 1
    return lines * (tasks - 1) > _MOST_REPEATED_LINES


def kept_in_locals(
    movable: Movable, accessor: str, called_first: Collection[tuple[str, Body]]
) -> Iterator[tuple[EarlyCall, str, list[Site]]]:
    """The `x = get_x()` lines for functions that read the value often, or must fetch it first anyway.

    Gives each such statement, with its local and the reads that the local serves.
    """
    if not always_binds(movable) or not isinstance(
        movable.module.parents[movable.statements[0]], (ast.Module, Def)
    ):
        return
    by_function: defaultdict[tuple[Module, ast.AST | None], list[Site]] = defaultdict(list)
    for read in movable.late:
        by_function[read.module, read.module.scopes.function(read.node)].append(read)
    for (module, function), reads in by_function.items():
        if not isinstance(function, ast.FunctionDef) or not (local := _local_for(movable, function, reads)):
            continue
        if when(module, function.body[0]) & MAYBE_PARSE:
            continue  # only the branch that holds the reads runs later
        body = Body(module.source.span(function))
        if len(reads) >= _MANY_READS or (module.path, body) in called_first:
            yield EarlyCall(module.path, body, f"{local} = {accessor}()"), local, reads


def _local_for(movable: Movable, function: ast.FunctionDef, reads: list[Site]) -> str:
    """A name for the value, if one at the top of the function can serve all these reads."""
    module, first = reads[0]
    symbol = module.scopes.symbol_of.get(first)
    if not symbol or not all(module.scopes.symbol_of.get(node) is symbol for _, node in reads):
        return ""
    # An import in a function or under a condition may not have run yet.
    is_bound = module is movable.module and symbol in movable.symbols
    is_bound = is_bound or all(
        module.parents[module.scopes.statement(b)] is module.tree for b in symbol.bindings
    )
    local, own = snake_case(symbol.name), {node for _, node in reads}
    clashes = any(
        isinstance(node, (ast.Global, ast.Nonlocal, ast.ClassDef))
        or (isinstance(node, ast.Name) and node.id in (local, "locals", "vars") and node not in own)
        for node in walk(function)
    )
    is_own_line = function.body[0].lineno > function.lineno
    is_named = local == symbol.name or is_free(module, local)
    return local if is_bound and is_own_line and is_named and not clashes else ""


@remembered
def _lists_settings(module: Module) -> bool:
    """Whether many top-level names are fetched, or are derived from those that are."""
    if any(map(is_one_line, module.tree.body)):
        return True
    fetching = {work.call for work in parse_time_work(module)}
    names: set[str] = set()
    for statement in module.tree.body:
        if not isinstance(statement, ast.Assign):
            continue
        nodes = walk(statement)
        fetches = any(node in fetching or (isinstance(node, ast.Name) and node.id in names) for node in nodes)
        if fetches and kind_of(module, statement.value) is not Kind.GRAPH:
            names.update(
                node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            )
    return len(names) >= _MANY_SETTINGS


def _return_type(module: Module, statement: ast.stmt) -> str:
    if not isinstance(statement, ast.AnnAssign):
        return ""
    annotation = statement.annotation
    if isinstance(annotation, ast.Subscript) and module.qualified(annotation.value) == "typing.Final":
        annotation = annotation.slice
    names = [module.qualified(node) for node in walk(annotation) if isinstance(node, ast.Name)]
    plain = all(name.startswith(("builtins.", "typing.")) and name != "typing.Final" for name in names)
    return module.source.text_of(annotation) if plain else ""
