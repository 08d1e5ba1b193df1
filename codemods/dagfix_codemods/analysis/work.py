"""The look-ups and I/O that a file's calls lead to while it is parsed."""

from __future__ import annotations

import ast
from typing import NamedTuple

from dagfix_codemods.analysis.calls import callee
from dagfix_codemods.analysis.effects import calls_made, effect_of
from dagfix_codemods.analysis.io import Io, io_of
from dagfix_codemods.analysis.lookups import CACHED_GET, Lookup, direct_lookup, lookup, wrapped_lookup
from dagfix_codemods.analysis.module import Module, remembered
from dagfix_codemods.analysis.scopes import Def
from dagfix_codemods.analysis.timing import When, is_task_body, when


class Work(NamedTuple):
    call: ast.Call
    what: Lookup | Io
    #: The project's function inside which it is done, unless the call does it itself or only wraps it.
    through: Def | None = None


@remembered
def parse_time_work(module: Module) -> list[Work]:
    found = []
    for call in module.scopes.calls:
        work = _work(module, call)
        if work and not _is_plumbing(module, call) and When.PARSE in when(module, call):
            found += work
    return found


def _work(module: Module, call: ast.Call) -> list[Work]:
    if made := direct_lookup(module, call) or io_of(module, call):
        return [Work(call, made)]
    target = None if module.qualified(call.func) else callee(module, call)
    if target is None or is_task_body(module, call):
        return []
    if wrapped := lookup(module, call):
        return [Work(call, wrapped)]
    return [Work(call, what, target.function) for what in _done_inside(target.module, target.function)]


@remembered
def _done_inside(module: Module, function: Def) -> list[Lookup | Io]:
    """One look-up and one I/O call of a function that only computes a value, where it has them."""
    if effect_of(module, function):
        return []
    calls = [site for statement in function.body for site in calls_made(module, statement)]
    made = [what for site in calls if (what := lookup(*site) or io_of(*site))]
    variables = [what for what in made if isinstance(what, Lookup) and not what.is_connection]
    others = [what for what in made if what not in variables]
    return [*variables[:1], *sorted(others, key=lambda what: not getattr(what, "costly", True))[:1]]


def _is_plumbing(module: Module, call: ast.Call) -> bool:
    """Inside a wrapper or a cache. Each call of those is a look-up in its own right."""
    function = module.scopes.function(call)
    return isinstance(function, Def) and (
        function.name.endswith(CACHED_GET) or bool(wrapped_lookup(module, function))
    )
