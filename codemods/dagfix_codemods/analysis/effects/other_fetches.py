"""Tasks that fetch a secret themselves, and rely on a top-level look-up to mask it in the next task's log."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from dagfix_codemods.analysis.effects.lookups import Lookup, direct_lookup, lookup, wrapped_lookup
from dagfix_codemods.analysis.effects.secrecy import Held, Secrecy, secrecy
from dagfix_codemods.analysis.effects.secrets import leak
from dagfix_codemods.analysis.index.annotations import annotation_around
from dagfix_codemods.analysis.index.calls import argument, last_name, lineage
from dagfix_codemods.analysis.index.project import Module, Site, holds_any, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.timing.call_frames import possible_texts
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.timing.when import When, when
from dagfix_codemods.analysis.uses.receivers import is_unresolved, strings
from dagfix_codemods.analysis.values.kinds import call_does
from dagfix_codemods.analysis.values.text import UNKNOWN, may_equal
from dagfix_codemods.libraries.calls import Kind

FETCHING_WORDS = {
    False: ("Variable", "cached_variable", '"var"', "'var'", "var.", "var["),
    True: ("get_connection", "Connection", "Hook", "hook", '"conn"', "'conn'", "conn.", "conn["),
}
#: The methods of `Variable` that give no value.
_ONLY_WRITE = ("set", "update", "delete")


class _Fetch(NamedTuple):
    #: It may hold UNKNOWN.
    key: str
    #: The expression that gives the value, or an object that holds it.
    site: Site
    #: None for JSON or text in which only another look-up of the key finds a secret.
    held: Held | None
    #: A Variable that is not decoded, and so masks nothing that is inside its JSON.
    is_text: bool = False


def leak_of_other_fetch(site: Site, found: Lookup, parsed: Module) -> Site | None:
    """Where a task fetches the same secret itself, and may pass it on.

    Only the tasks count that may load the file whose parse makes this look-up, which masks their copy too.
    """
    held = secrecy(site.module, found)
    by_key = _fetches_near(parsed, found.is_connection) if held else {}
    for key in keys_of(found) if by_key else ():
        suspects = by_key.values() if UNKNOWN in key else (by_key.get(key, []), by_key.get(UNKNOWN, []))
        for fetched, call, holds, is_text in (each for group in suspects for each in group):
            if call == site or not may_equal(fetched, key):
                continue
            # The text of a JSON Variable holds its secrets too.
            taken = holds or (None if held is Secrecy.WHOLE else Secrecy.WHOLE)
            is_masked = held is Secrecy.WHOLE or not is_text
            if taken and (escape := leak([call], taken, _wrapper_around(*call), is_masked=is_masked)):
                return escape
    return None


def keys_of(found: Lookup) -> list[str]:
    """Each key that a look-up may ask for."""
    return sorted(possible_texts(*found.key)) if found.key else [UNKNOWN]


@remembered
def _fetches_near(module: Module, is_connection: bool) -> dict[str, list[_Fetch]]:
    """The look-ups of the tasks that may share a process with a file, by key, or UNKNOWN if computed."""
    project, words = module.project, FETCHING_WORDS[is_connection]
    near = project.imports.companions(module.path)
    by_key = defaultdict(list)
    for home in project.live_modules(p for p in sorted(near) if project.text_fact(p, holds_any, words)):
        for path, fetches in _fetches_in_tasks(home, is_connection).items():
            for fetch in fetches if path in near else ():
                by_key[UNKNOWN if UNKNOWN in fetch.key else fetch.key].append(fetch)
    return by_key


@remembered
def _fetches_in_tasks(module: Module, is_connection: bool) -> dict[str, list[_Fetch]]:
    """Each key that a file's code may fetch in a task, with the call, by the file that holds that call."""
    by_path: dict[str, list[_Fetch]] = defaultdict(list)
    for call in module.scopes.calls:
        found = direct_lookup(module, call)
        if found and found.is_connection == is_connection and module.scopes.function(call):
            own = Site(module, call)
            for site, made in ((own, found), *_calls_of_wrapper(own)):
                if When.TASK in when(*site):
                    held, is_text = secrecy(module, made), not (is_connection or made.is_json)
                    by_path[site.module.path] += [_Fetch(key, site, held, is_text) for key in keys_of(made)]
    others = (
        (*_hooks_made(module), *_other_getters(module)) if is_connection else _other_uses_of_variable(module)
    )
    for fetch in (*others, *_from_context(module, "conn" if is_connection else "var")):
        if fetch.held is Kind.HOOK or When.TASK in when(*fetch.site):  # a hook fetches when it is used
            by_path[module.path].append(fetch)
    return by_path


def _hooks_made(module: Module) -> Iterator[_Fetch]:
    """Each hook, with the connections that it may be for."""
    for call in module.scopes.calls:
        does, own = call_does(module, call), module.defined_as(call.func)
        bases = lineage(*own).outside if own and isinstance(own.node, ast.ClassDef) else []
        if bases and all(base.endswith(".BaseHook") for base in bases):
            continue  # its source shows each fetch
        if does and does.gives is Kind.HOOK:
            named = [each.value for each in call.keywords if each.arg is None or each.arg.endswith("conn_id")]
            keys = {key for each in named or call.args for key in possible_texts(module, each)}
            # Airflow's hooks have a default such as `http_default`, and the project's may have any.
            keys = keys or {UNKNOWN if own else f"{UNKNOWN}_default"}
            yield from (_Fetch(key, Site(module, call), Kind.HOOK) for key in sorted(keys))


def _other_getters(module: Module) -> Iterator[_Fetch]:
    """Each `get_connection` or `get_hook` that is no plain look-up, and each query for connections."""
    for name, held in (("get_connection", Kind.CONNECTION), ("get_hook", Kind.HOOK)):
        for method in module.scopes.attributes.get(name, ()):
            call = module.parents[method]
            if type(call) is not ast.Call or call.func is not method:
                yield _Fetch(UNKNOWN, Site(module, method), Secrecy.WHOLE)
            elif not direct_lookup(module, call) and (key := argument(call, "conn_id", 0)):
                yield from (
                    _Fetch(each, Site(module, call), held) for each in sorted(possible_texts(module, key))
                )
    for call in module.scopes.calls:
        if any(module.qualified(each) == "airflow.Connection" for each in call.args):
            yield _Fetch(UNKNOWN, Site(module, call), Secrecy.WHOLE)


def _other_uses_of_variable(module: Module) -> Iterator[_Fetch]:
    """Each use of Airflow's `Variable` that is neither a plain look-up nor a write."""
    for node in module.outside_names("airflow.Variable.") if "Variable" in module.source.text else ():
        if type(parent := module.parents[node]) is ast.Attribute:
            continue
        if last_name(node) in _ONLY_WRITE or annotation_around(module, node):
            continue
        if type(parent) is not ast.Call:
            if not _is_alias(module, parent):
                yield _Fetch(UNKNOWN, Site(module, node), Secrecy.WHOLE)
        elif not direct_lookup(module, parent):
            key = argument(parent, "key", 0) if parent.func is node else None
            keys = sorted(possible_texts(module, key)) if key else [UNKNOWN]
            yield from (_Fetch(each, Site(module, parent), Secrecy.WHOLE) for each in keys)


def _is_alias(module: Module, statement: ast.AST | None) -> bool:
    """Whether an assignment only gives a second name, whose reads the index resolves as the first."""
    symbol = module.scopes.symbol_of.get(statement.targets[0]) if type(statement) is ast.Assign else None
    return symbol is not None and all(map(module.qualified, symbol.reads))


def _from_context(module: Module, name: str) -> Iterator[_Fetch]:
    """Each read of `var` or `conn` from a task's context, which can fetch any key."""
    found: list[ast.expr] = []
    for text in strings(module).get(name, ()):
        match module.parents[text]:
            case ast.Subscript(owner, _, ast.Load()) | ast.Call(ast.Attribute(owner, "get")) as read:
                found += [read] if is_unresolved(module, owner) else []
    for function, scope in module.scopes.of.items():
        symbol = scope.symbols.get(name)
        if symbol and isinstance(function, Def) and type(symbol.bindings[0]) is ast.arg:
            is_task = any(
                role is not Role.CALL and role is not Role.NAMESAKE for role, _ in callers(module, function)
            )
            found += symbol.reads if is_task else ()
    return (_Fetch(UNKNOWN, Site(module, read), Secrecy.WHOLE) for read in found)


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
