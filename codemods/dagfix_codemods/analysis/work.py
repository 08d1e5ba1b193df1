"""The look-ups and I/O that a file's calls lead to while it is parsed."""

from __future__ import annotations

import ast
from typing import NamedTuple

from dagfix_codemods.analysis.calls import callee, last_name, task_kind_of
from dagfix_codemods.analysis.effects import effect_of
from dagfix_codemods.analysis.io import Io, io_of
from dagfix_codemods.analysis.lookups import CACHED_GET, Lookup, direct_lookup, lookup, wrapped_lookup
from dagfix_codemods.analysis.module import Module, assume, remembered
from dagfix_codemods.analysis.scopes import Def, Function
from dagfix_codemods.analysis.timing import When, when

#: Methods of strings, lists, loggers and the like, which are most calls.
_EVERYDAY = frozenset(
    {
        *("append", "extend", "format", "join", "split", "strip", "lower", "upper", "startswith", "endswith"),
        *("items", "strftime", "debug", "info", "warning", "error", "xcom_pull", "xcom_push"),
        *("print", "len", "str"),
    }
)


class Work(NamedTuple):
    call: ast.Call
    what: Lookup | Io
    #: The project's function inside which it is done, unless the call does it itself or only wraps it.
    through: Def | None = None


@remembered
def parse_time_work(module: Module) -> list[Work]:
    found = []
    hosts = {module.scopes.function(node) for node in module.scopes.of if isinstance(node, Function)}
    for function, calls in module.scopes.calls_in.items():
        if function and task_kind_of(module, function):
            continue
        for call in calls:
            wanted = _may_work(module, call, can_move=function is None or function in hosts)
            if wanted and When.PARSE in when(module, call) and not _is_plumbing(module, call):
                found += _work(module, call)
    return sorted(found, key=lambda work: (work.call.lineno, work.call.col_offset))


def _may_work(module: Module, call: ast.Call, *, can_move: bool) -> bool:
    """A quick no for most calls, before the costly question of when they run.

    Cheap or indirect I/O is reported only with a fix, which in a function needs an inner one to move to.
    """
    if last_name(call.func) in _EVERYDAY:
        return False
    if io := io_of(module, call):
        return can_move or io.costly or direct_lookup(module, call) is not None
    if direct_lookup(module, call):
        return True
    target = None if module.qualified(call.func) else callee(module, call)
    inside = _made_inside(target.module, target.function) if target else []
    return any(can_move or isinstance(what, Lookup) for what in inside)


def _work(module: Module, call: ast.Call) -> list[Work]:
    if made := lookup(module, call) or io_of(module, call):
        return [Work(call, made)]
    target = callee(module, call)
    assert target is not None
    if effect_of(target.module, target.function):
        return []
    return [Work(call, what, target.function) for what in _made_inside(target.module, target.function)]


@remembered
def _made_inside(module: Module, function: Def) -> list[Lookup | Io]:
    """One look-up and one I/O call that a function makes, itself or through others, where it has them."""
    assume(_made_inside, module, function, [])
    made: list[Lookup | Io] = []
    for call in module.scopes.calls_in.get(function, ()):
        if last_name(call.func) in _EVERYDAY:
            continue
        if what := lookup(module, call) or io_of(module, call):
            made.append(what)
        elif not module.qualified(call.func) and (target := callee(module, call)):
            made += _made_inside(target.module, target.function)
    variables = [what for what in made if isinstance(what, Lookup) and not what.is_connection]
    others = [what for what in made if not isinstance(what, Lookup) or what.is_connection]
    return [*variables[:1], *sorted(others, key=lambda what: not getattr(what, "costly", True))[:1]]


def _is_plumbing(module: Module, call: ast.Call) -> bool:
    """Inside a wrapper or a cache. Each call of those is a look-up in its own right."""
    function = module.scopes.function(call)
    return isinstance(function, Def) and (
        function.name.endswith(CACHED_GET) or bool(wrapped_lookup(module, function))
    )
