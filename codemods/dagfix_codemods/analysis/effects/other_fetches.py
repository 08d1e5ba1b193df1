"""Tasks that fetch a secret themselves, and rely on a top-level look-up to mask it in the next task's log."""

from __future__ import annotations

import ast
from collections import defaultdict

from dagfix_codemods.analysis.effects.lookups import Lookup, direct_lookup, lookup, wrapped_lookup
from dagfix_codemods.analysis.effects.secrets import Secrecy, leak, secrecy
from dagfix_codemods.analysis.index.project import Module, Site, holds_any, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.timing.call_frames import possible_texts
from dagfix_codemods.analysis.timing.callers import Role, callers
from dagfix_codemods.analysis.timing.when import When, when
from dagfix_codemods.analysis.values.text import UNKNOWN, may_equal

_FETCHING_WORDS = {False: ("Variable", "cached_variable"), True: ("get_connection", "Connection")}


def leak_of_other_fetch(site: Site, found: Lookup, parsed: Module) -> Site | None:
    """Where a task fetches the same secret itself, and may pass it on.

    Only the tasks count that may load the file whose parse makes this look-up, which masks their copy too.
    """
    held = secrecy(site.module, found)
    by_key = _fetches_near(parsed, found.is_connection) if held else {}
    for key in _keys(found) if by_key else ():
        suspects = by_key.values() if UNKNOWN in key else (by_key.get(key, []), by_key.get(UNKNOWN, []))
        for fetched, call, other in (each for group in suspects for each in group):
            if call == site or not may_equal(fetched, key):
                continue
            # The text of a JSON Variable holds its secrets too.
            taken = secrecy(call.module, other) or (None if held is Secrecy.WHOLE else Secrecy.WHOLE)
            if taken and (escape := leak([call], taken, within=_wrapper_around(*call))):
                return escape
    return None


def _keys(found: Lookup) -> list[str]:
    return sorted(possible_texts(*found.key)) if found.key else [UNKNOWN]


@remembered
def _fetches_near(module: Module, is_connection: bool) -> dict[str, list[tuple[str, Site, Lookup]]]:
    """The look-ups of the tasks that may share a process with a file, by key, or UNKNOWN if computed."""
    project, words = module.project, _FETCHING_WORDS[is_connection]
    near = project.imports.companions(module.path)
    by_key = defaultdict(list)
    for home in project.live_modules(p for p in sorted(near) if project.text_fact(p, holds_any, words)):
        for path, fetches in _fetches_in_tasks(home, is_connection).items():
            for key, call, found in fetches if path in near else ():
                by_key[UNKNOWN if UNKNOWN in key else key].append((key, call, found))
    return by_key


@remembered
def _fetches_in_tasks(module: Module, is_connection: bool) -> dict[str, list[tuple[str, Site, Lookup]]]:
    """Each key that a file's code may fetch in a task, with the call, by the file that holds that call."""
    by_path: dict[str, list[tuple[str, Site, Lookup]]] = defaultdict(list)
    for call in module.scopes.calls:
        found = direct_lookup(module, call)
        if found and found.is_connection == is_connection and module.scopes.function(call):
            own = Site(module, call)
            for site, made in ((own, found), *_calls_of_wrapper(own)):
                if When.TASK in when(*site):
                    by_path[site.module.path] += [(key, site, made) for key in _keys(made)]
    return by_path


def _calls_of_wrapper(site: Site) -> list[tuple[Site, Lookup]]:
    """The calls of a function that wraps a look-up, each with its own key. Empty unless all are known."""
    module, function = site.module, site.module.scopes.function(site.node)
    users = (
        callers(module, function) if isinstance(function, Def) and wrapped_lookup(module, function) else []
    )
    calls = (each for role, each in users if role is Role.CALL and isinstance(each.node, ast.Call))
    found = [(call, made) for call in calls if (made := lookup(*call))]
    return found if len(found) == len(users) else []


@remembered
def _wrapper_around(module: Module, call: ast.Call) -> ast.AST | None:
    """The function around a look-up, if what it returns is followed from each of its calls."""
    return module.scopes.function(call) if _calls_of_wrapper(Site(module, call)) else None
