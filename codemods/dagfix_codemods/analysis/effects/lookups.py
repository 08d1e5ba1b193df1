"""Calls that fetch a Variable or a connection, directly or through a function that only wraps the call."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import starmap
from typing import NamedTuple

from dagfix_codemods.airflow.names import VARIABLE_GET
from dagfix_codemods.analysis.index.calls import (
    Callee,
    argument,
    callee,
    defaults,
    has_unpacked_arguments,
    is_overridden,
    last_name,
    operator_name,
    parameter,
)
from dagfix_codemods.analysis.index.project import Module, Project, Site, holds_any, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.when import MAYBE_PARSE, when
from dagfix_codemods.analysis.uses.attachments import RUNS_PYTHON
from dagfix_codemods.analysis.values.evaluate import known_text
from dagfix_codemods.analysis.values.text import UNKNOWN, may_equal
from dagfix_codemods.regex import regex

#: The function that `repeated-variable` writes.
CACHED_GET = "cached_variable"
_GET_CONNECTION = ("airflow.Connection.get_connection_from_secrets", "airflow.Connection.get")
_CASTS = ("builtins.int", "builtins.str")
#: A function that goes on for longer after its look-up is there for something else.
_WRAPPER_LINES = 15
_WRITES = ("set", "update", "delete", "setdefault")
_WRITING = regex(r"\.(?:set|update|delete|setdefault)\b|\bVariable[()]")
#: What sets a Variable or a connection in a shell script or a notebook, and the rest of its line.
_SETTING = regex(
    r"((?:variables|connections) +(?:set|add|delete|import)|Variable\.(?:set|update|delete))\b *(.*)"
)
_SETTING_WORDS = ("variables ", "connections ", "Variable.")


class Lookup(NamedTuple):
    is_connection: bool
    #: None if the arguments are unpacked.
    key: Site | None
    default: Site | None = None
    #: None if that is decided at run time.
    is_json: bool | None = False
    #: "int" or "str", applied by a wrapper.
    cast: str = ""
    #: The function that only wraps the call, if the call is made through one.
    wrapper: Callee | None = None
    #: False if the wrapper does something with the value that a template would not.
    is_plain: bool = True

    @property
    def key_text(self) -> str:
        return known_text(*self.key) if self.key else UNKNOWN

    @property
    def label(self) -> str:
        """The key, or the code that computes it."""
        if self.key and UNKNOWN in self.key_text:
            return " ".join(ast.unparse(self.key.node).split())
        return self.key_text.replace(UNKNOWN, "?")

    @property
    def title(self) -> str:
        """What a message calls it. Only a key is quoted."""
        if UNKNOWN in self.key_text and self.key:
            return f"the {'connection' if self.is_connection else 'Variable'} named by `{self.label}`"
        return f'{"connection " * self.is_connection}"{self.label}"'


class Wrapped(NamedTuple):
    call: ast.Call
    found: Lookup


def direct_lookup(module: Module, call: ast.Call) -> Lookup | None:
    name = module.qualified(call.func)
    if not name.startswith("airflow.") and not is_cached_get(module, call):
        return None

    def given(keyword: str, position: int | None) -> Site | None:
        value = argument(call, keyword, position)
        return Site(module, value) if value else None

    if name in _GET_CONNECTION or (name.startswith("airflow.") and name.endswith("Hook.get_connection")):
        return Lookup(True, given("conn_id", 0))
    if name != VARIABLE_GET and not is_cached_get(module, call):
        return None
    if has_unpacked_arguments(call):
        return Lookup(False, None, is_json=None)
    default = given("default_var", 1) or given("default", None)
    return Lookup(False, given("key", 0), default, _flag(given("deserialize_json", 2)))


def is_cached_get(module: Module, call: ast.Call) -> bool:
    return last_name(call.func) == CACHED_GET and module.defined_as(call.func) is not None


@remembered
def lookup(module: Module, call: ast.Call) -> Lookup | None:
    if (direct := direct_lookup(module, call)) or module.qualified(call.func):
        return direct
    target = callee(module, call)
    inner = target and wrapped_lookup(target.module, target.function)
    if not target or not inner or has_unpacked_arguments(call) or is_overridden(module, call):
        return None
    values: dict[ast.arg | None, Site] = {
        arg: Site(target.module, value) for arg, value in defaults(target.function.args).items()
    }
    values |= {parameter(target, i): Site(module, arg) for i, arg in enumerate(call.args)}
    values |= {parameter(target, k.arg): Site(module, k.value) for k in call.keywords if k.arg}

    def actual(site: Site | None) -> Site | None:
        symbol = site and site.module.scopes.symbol_of.get(site.node)
        binding = symbol.bindings[0] if symbol else None
        return values.get(binding, site) if isinstance(binding, ast.arg) else site

    found, json_flag = inner.found, argument(inner.call, "deserialize_json", 2)
    is_json = _flag(actual(Site(target.module, json_flag))) if json_flag else found.is_json
    return found._replace(
        key=actual(found.key), default=actual(found.default), is_json=is_json, wrapper=target
    )


@remembered
def wrapped_lookup(module: Module, function: Def) -> Wrapped | None:
    """The look-up that a function wraps, if fetching it is the function's job."""
    if not any(direct_lookup(module, call) for call in module.scopes.calls_in.get(function, ())):
        return None
    plain = all(last_name(decorator) == "staticmethod" for decorator in function.decorator_list)
    if not plain or not isinstance(function, ast.FunctionDef) or function.name == CACHED_GET:
        return None
    return _only_returned(module, function) or _forwarded(module, function)


def _only_returned(module: Module, function: Def) -> Wrapped | None:
    body = function.body[ast.get_docstring(function, clean=False) is not None :]
    match [statement for statement in body if not isinstance(statement, (ast.Import, ast.ImportFrom))]:
        case [ast.Return(ast.Call() as call)]:
            pass
        case [ast.Assign([ast.Name(name)], ast.Call() as call), ast.Return(ast.Name(same))] if name == same:
            pass
        case _:
            return None
    cast = ""
    match call:
        case ast.Call(func, [ast.Call() as inner], []) if module.qualified(func) in _CASTS:
            call, cast = inner, last_name(func)
    found = direct_lookup(module, call)
    return Wrapped(call, found._replace(cast=cast)) if found else None


def _forwarded(module: Module, function: Def) -> Wrapped | None:
    """The look-up in a small function that takes the key, and adds a fallback or some parsing of its own."""
    calls = module.scopes.calls_in.get(function, [])
    made = [Wrapped(call, found) for call in calls if (found := direct_lookup(module, call))]
    if len(made) != 1 or not made[0].found.key or any(operator_name(module, call) for call in calls):
        return None
    call, found = made[0]
    assert found.key is not None
    symbol = module.scopes.symbol_of.get(found.key.node)
    takes_key = symbol and len(symbol.bindings) == 1 and isinstance(symbol.bindings[0], ast.arg)
    returns = any(isinstance(node, ast.Return) and node.value for node in walk(function))
    small = (function.end_lineno or 0) - call.lineno < _WRAPPER_LINES
    return Wrapped(call, found._replace(is_plain=False)) if takes_key and returns and small else None


def _flag(site: Site | None) -> bool | None:
    if site is None:
        return False
    return bool(site.node.value) if isinstance(site.node, ast.Constant) else None


def writer_of(project: Project, key: str, near: set[str], *, at_parse_time: bool = False) -> str | None:
    """A place that may set a Variable, in these files or in code that runs along with them."""
    for path, line, written, early in project.fact("variable writers", lambda: _writers(project)):
        if (early or not at_parse_time) and may_equal(written, key):
            users = {path, *project.imports.dependents(path)}
            # A helper that sets whatever key it is given counts beside a reader only if someone names ours.
            is_ours = early or UNKNOWN not in written or any(key in project.text(user) for user in users)
            if users & near or (is_ours and any(project.imports.meet(path, other) for other in near)):
                return f"{path}:{line}"
    return None


def files_setting(project: Project, found: Lookup) -> list[str]:
    """The files that may set what a look-up fetches if they are run, whether or not any code imports them."""

    def by_command() -> dict[str, list[tuple[str, str]]]:
        texts = project.attachments(RUNS_PYTHON)
        return {path: _SETTING.findall(text) for path, text in texts if holds_any(text, _SETTING_WORDS)}

    def may_set(command: str, rest: str) -> bool:
        if ("onnection" in command) != found.is_connection:
            return False
        is_any = command.endswith("import") or UNKNOWN in found.key_text or "$" in rest.split(" ", 1)[0]
        return is_any or found.key_text in rest

    scripts = project.fact("scripts that set", by_command).items()
    paths = [path for path, commands in scripts if any(starmap(may_set, commands))]
    if found.is_connection:
        return [*paths, *project.search(_may_write_connection, _may_write_connection)]
    writers = project.fact("variable writers", lambda: _writers(project))
    for path, _, written, _ in writers:
        # A script may be told any key. A module that others import is told by them, which `writer_of` sees.
        is_script = UNKNOWN not in written or not project.imports.edges_to(path)
        if may_equal(written, found.key_text) and (is_script or found.key_text in project.text(path)):
            paths.append(path)
    return paths


def _may_write_connection(text: str) -> bool:
    return "Connection" in text and "airflow" in text and holds_any(text, (".commit(", "_session"))


def _may_write(text: str) -> bool:
    return "Variable" in text and _WRITING.search(text) is not None


def _writers(project: Project) -> list[tuple[str, int, str, bool]]:
    found = []
    for module in project.live_modules(project.search(_may_write, _may_write)):
        for node in _writing_uses(module):
            call = module.parents[node]
            key = argument(call, "key", 0) if isinstance(call, ast.Call) and call.func is node else None
            early = bool(when(module, node) & MAYBE_PARSE)
            found.append((module.path, node.lineno, known_text(module, key) if key else UNKNOWN, early))
    return found


def _writing_uses(module: Module) -> Iterator[ast.expr]:
    """The methods that set a Variable, called or handed on, and the class as a row of Airflow's database."""
    for write in _WRITES:
        methods = module.scopes.attributes.get(write, ())
        yield from (each for each in methods if module.qualified(each) == f"airflow.Variable.{write}")
        yield from (call.func for call in module.calls_by_name.get(f"airflow.Variable.{write}", ()))
    for call in module.scopes.calls:
        yield from (each for each in (call.func, *call.args) if module.qualified(each) == "airflow.Variable")
