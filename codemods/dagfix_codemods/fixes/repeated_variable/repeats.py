"""Look-ups that stay at parse time, and that one DAG file's parse makes more than once."""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from dagfix_codemods.analysis.effects.lookups import Lookup, is_cached_get, wrapped_lookup
from dagfix_codemods.analysis.effects.parse_work import parse_time_work
from dagfix_codemods.analysis.index.control_flow import in_loop
from dagfix_codemods.analysis.index.project import Module, Project, Site, remembered
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.loading import (
    loads,
)
from dagfix_codemods.analysis.timing.parse_calls import MANY, Place, place_of, runs_once, runs_while_parsing
from dagfix_codemods.analysis.timing.when import When, when
from dagfix_codemods.analysis.values.text import UNKNOWN

#: A file, and the line and column of a `Variable.get` call in it.
Spot = tuple[str, int, int]
#: A Variable's name, and whether it is decoded as JSON.
Key = tuple[str, bool | None]
Stays = Callable[[Module, ast.Call], bool]
_FAIR_SHARE = 1 / 4


class Ask(NamedTuple):
    """One look-up of a key, and where in the code it is made."""

    key: Key
    #: The `Variable.get` that it comes to, which is in the wrapper if there is one.
    spot: Spot
    #: The call that asks.
    origin: Spot
    place: Place
    looped: bool
    #: Its function has a cache, so it runs once however often it is called.
    cached: bool
    #: The arm taken of each `if` around it.
    arms: frozenset[tuple[int, bool]]


class Repeat(NamedTuple):
    key: str
    spots: frozenset[Spot]
    #: It is asked for more than twice, or may be.
    is_frequent: bool
    #: The parse's repeats are a fair share of all its look-ups.
    is_fair_share: bool


def spot_of(module: Module, call: ast.Call) -> Spot:
    return module.path, call.lineno, call.col_offset


def repeats_in(project: Project, dag_file: str, stays: Stays) -> list[Repeat]:
    def find() -> list[Repeat]:
        helpers = tuple(path for path in sorted(loads(project, dag_file)) if _may_ask(project, path))
        own = _indexed(project, (dag_file,) * _may_ask(project, dag_file))
        shared = _indexed(project, helpers)
        runs = runs_while_parsing(project, dag_file) if own.by_key or shared.by_key else Counter()
        often = (key for place in runs if runs[place] >= MANY for key in shared.by_place.get(place, ()))
        found, saved = [], 0
        for key in dict.fromkeys((*own.by_key, *shared.repeated, *often)):
            asks = (*own.by_key.get(key, ()), *shared.by_key.get(key, ()))
            candidates = [ask for ask in asks if ask.place in runs]
            # Whether a look-up stays is the costly question, so it comes last.
            same = [ask for ask in candidates if staying(ask)] if _is_repeat(candidates, runs) else []
            if _is_repeat(same, runs):
                frequent = len(same) > MANY or any(_is_looped(ask, runs) for ask in same)
                found.append((key[0], frozenset(ask.spot for ask in same), frequent))
                saved += max(len(same) - 1, 1)
        made = sum(len(each.by_place.get(place, ())) for each in (own, shared) for place in runs if found)
        return [Repeat(*each, is_fair_share=saved >= made * _FAIR_SHARE) for each in found]

    def staying(ask: Ask) -> bool:
        return project.fact(("stays", ask.origin), lambda: _stays(project.module(ask.origin[0]), ask, stays))

    return project.fact(("repeats", dag_file), find)


class _Asks(NamedTuple):
    """The look-ups of some files, indexed so that no DAG file goes through all of a large settings module."""

    by_key: dict[Key, list[Ask]]
    by_place: dict[Place, list[Key]]
    #: The keys that are asked for in a loop, or in several places.
    repeated: list[Key]


def _indexed(project: Project, paths: tuple[str, ...]) -> _Asks:
    def index() -> _Asks:
        by_key, by_place = defaultdict(list), defaultdict(list)
        for path in paths:
            for ask in project.fact(("asks", path), partial(_asks, project, path)):
                by_key[ask.key].append(ask)
                by_place[ask.place].append(ask.key)
        return _Asks(by_key, by_place, [key for key, asks in by_key.items() if asks[1:] or asks[0].looped])

    return project.fact(("indexed asks", paths), index)


def _may_ask(project: Project, path: str) -> bool:
    asking = project.fact("asking", lambda: set(project.containing("Variable")))
    return path in asking or any(edge.target in asking for edge in project.imports.edges_from(path))


def _is_repeat(asks: list[Ask], runs: Counter[Place]) -> bool:
    return any(_is_looped(ask, runs) for ask in asks) or _two_can_run(asks)


def _is_looped(ask: Ask, runs: Counter[Place]) -> bool:
    return ask.looped or (runs[ask.place] >= MANY and not ask.cached)


def _two_can_run(asks: list[Ask]) -> bool:
    return any(
        first.place != second.place or not any((line, not arm) in second.arms for line, arm in first.arms)
        for at, first in enumerate(asks)
        for second in asks[:at]
    )


def _asks(project: Project, path: str) -> list[Ask]:
    module = project.module_or_none(path)
    return list(_asking_calls(module)) if module else []


def _stays(module: Module, ask: Ask, stays: Stays) -> bool:
    return stays(module, _asking_calls(module)[ask])


@remembered
def _asking_calls(module: Module) -> dict[Ask, ast.Call]:
    return {ask: call for call, ask in _asks_of(module)}


def _asks_of(module: Module) -> Iterator[tuple[ast.Call, Ask]]:
    for call, found, through in parse_time_work(module):
        if through or not isinstance(found, Lookup) or found.is_connection or not _is_fixed_key(found):
            continue
        inner = Site(module, call)
        if found.wrapper:
            wrapped = wrapped_lookup(found.wrapper.module, found.wrapper.function)
            assert wrapped is not None
            inner = Site(found.wrapper.module, wrapped.call)
        if is_cached_get(*inner) or when(*inner) & ~When.OUTSIDE != When.PARSE:
            continue
        ifs = [
            (p.lineno, c in p.body)
            for p, c in module.scopes.ancestors(call)
            if isinstance(p, ast.If) and c is not p.test
        ]
        function = module.scopes.function(call)
        place, cached = place_of(module, function), function is not None and runs_once(module, function)
        yield (
            call,
            Ask(
                (found.label, found.is_json),
                spot_of(*inner),
                spot_of(module, call),
                place,
                in_loop(module, call),
                cached,
                frozenset(ifs),
            ),
        )


def _is_fixed_key(found: Lookup) -> bool:
    """Whether a look-up's key is the same on every call.

    A key that is computed from locals probably differs from call to call.
    """
    if found.key is None:
        return False
    module, node = found.key
    symbols = [module.scopes.symbol_of.get(name) for name in walk(node) if isinstance(name, ast.Name)]
    return UNKNOWN not in found.key_text or all(
        s and module.value_of(s.reads[0]) and not s.scope.parent for s in symbols
    )
