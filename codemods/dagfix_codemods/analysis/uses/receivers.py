"""Whether the `x` of `x.name` may be a DAG, a task or a module, judged by where its value comes from.

A value whose origin source does not show may be any of them.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from itertools import filterfalse

from dagfix_codemods.airflow.context import DATA_MEMBERS, OBJECT_KEYS
from dagfix_codemods.analysis.index.calls import (
    argument,
    callee,
    defaults,
    enclosing_class,
    has_unpacked_arguments,
    is_self,
    last_name,
    lineage,
    passed_to,
    task_kind_of,
)
from dagfix_codemods.analysis.index.project import (
    Definition,
    Module,
    Package,
    Project,
    Site,
    lasting,
    mentions,
    remembered,
)
from dagfix_codemods.analysis.index.scopes import Def, Symbol
from dagfix_codemods.analysis.index.tree import children, walk
from dagfix_codemods.analysis.values.evaluate import Value, known_text, string, turns
from dagfix_codemods.analysis.values.steps import To, steps
from dagfix_codemods.analysis.values.text import may_equal
from dagfix_codemods.libraries.calls import MUTATORS
from dagfix_codemods.libraries.loaders import loader_named

#: Where a value comes from. None: from Airflow, from a loader, or from somewhere that we cannot see.
_Origins = Iterator[Site | None]

_AIRFLOW_DATA = ("airflow.Variable", "airflow.Connection", "airflow.configuration.", "airflow.Param")
_NAMESPACES = ("sys.modules", "builtins.globals", "builtins.locals", "builtins.eval")
_LISTS_NAMES = ("builtins.vars", "builtins.dir", "inspect.getmembers")
_ANY_OBJECT = ("builtins.object", "builtins.dict", "builtins.list", "builtins.tuple", "builtins.set")
_VAGUE_PACKAGES = ("airflow.", "typing.", "collections.", "types.")
_PLAIN = ast.Constant | ast.JoinedStr | ast.Compare | ast.UnaryOp | ast.Lambda


@remembered
def is_plain_value(module: Module, node: ast.AST) -> bool:
    """Whether source shows that an expression neither is nor holds a DAG, a task or a module."""
    todo = [Site(module, node)]
    seen = set(todo)
    for site in todo:
        for origin in _origins(*site):
            if origin is None:
                return False
            if origin not in seen:
                seen.add(origin)
                todo.append(origin)
    return True


def unresolved_attributes(module: Module, name: str) -> list[ast.Attribute]:
    """Each `x.name` whose `x` is no import, and may be a DAG, a task or a module."""
    return [node for node in module.scopes.attributes.get(name, ()) if is_unresolved(module, node.value)]


def is_unresolved(module: Module, node: ast.AST) -> bool:
    # After `from airflow.decorators import dag`, a file may go on to say `with DAG(...) as dag`.
    meanings = module.meanings(node)
    imported = bool(meanings) and not any(isinstance(meaning, Definition) for meaning in meanings)
    return not imported and not is_plain_value(module, node)


def attribute_reads(module: Module, name: str) -> list[ast.expr]:
    """Each `x.name` whose `x` may be a DAG, a task or a module, and each string that may be used as one."""
    by_string = (
        call
        for call in module.calls_by_name.get("builtins.getattr", ())
        if call.args[1:] and known_text(module, call.args[1]) == name and is_unresolved(module, call.args[0])
    )
    by_path = (
        call
        for call in module.calls_by_name.get("operator.attrgetter", ())
        if any(may_equal(part, name) for each in call.args for part in known_text(module, each).split("."))
    )
    # A dict's key is an argument in a DAG file, but what a test expects of an attribute.
    is_test = module.project.layout.is_test(module.path) or (
        "test" in module.path and "def test(" in module.source.text
    )
    listed = strings(module).get(name, ()) if reads_computed_names(module) else ()
    computed = (node for node in listed if is_test or not isinstance(module.parents[node], ast.Dict))
    # A test may take the names that it expects from a fixture or a file.
    by_any_name = (
        call
        for call in (module.calls_by_name.get("builtins.getattr", ()) if is_test else ())
        if call.args[1:] and not _is_literal(call.args[1]) and may_be_named(module, call.args[1], name)
        if is_unresolved(module, call.args[0]) and not is_self(module, call.args[0])
    )
    spelt = (*unresolved_attributes(module, name), *by_string, *computed, *format_fields(module, name))
    return [*spelt, *by_path, *by_any_name]


def from_context(module: Module, key: str) -> Iterator[ast.expr]:
    """What may give an item of a task's context: by its key, as an attribute, or as a parameter."""
    yield from unresolved_attributes(module, key)
    for text in strings(module).get(key, ()) if mentions(module, (f'"{key}"', f"'{key}'")) else ():
        for node in (step.node for step in steps(module, text) if step.to in (To.KEY, To.ARGUMENT)):
            if isinstance(node, ast.Subscript) or last_name(getattr(node, "func", node)) == "get":
                yield node
    for symbol in (scope.symbols.get(key) for scope in module.scopes.of.values()):
        yield from symbol.reads if symbol and ast.arg in map(type, symbol.bindings) else ()


def may_be_named(module: Module, key: ast.expr, name: str) -> bool:
    """Whether an expression may give this name, in any turn of the loops around it."""
    return any(may_equal(string(Value(module, key, frame)), name) for frame in turns(Value(module, key)))


def files_reading(project: Project, name: str) -> list[str]:
    """The files, other than tests, whose text shows that they may have `attribute_reads`."""

    def find() -> list[str]:
        escaped = re.escape(name)
        spelt = re.compile(rf"""\.{escaped}\b(?<!self\.{escaped})|["']{escaped}(?:["'](?!:)|\.)""")
        suspects = filterfalse(
            project.layout.is_test,
            project.containing(f".{name}", "getattr(", "attrgetter(", "vars(", "__dict__"),
        )
        return [path for path in suspects if spelt.search(project.text(path))]

    return project.fact(("files reading", name), find)


@remembered
def reads_computed_names(module: Module) -> bool:
    """Whether a file lists the names of what may be a module, or computes one."""
    calls = module.calls_by_name
    computed = (c for c in calls.get("builtins.getattr", ()) if not all(map(_is_literal, c.args[1:2])))
    listing = (call for name in _LISTS_NAMES for call in calls.get(name, ()))
    owners = [call.args[0] for call in (*computed, *listing) if call.args]
    owners += (node.value for node in module.scopes.attributes.get("__dict__", ()))
    return any(is_unresolved(module, owner) and not is_self(module, owner) for owner in owners)


def _is_literal(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant)


@lasting
def strings(module: Module) -> dict[str, list[ast.Constant]]:
    found: dict[str, list[ast.Constant]] = {}
    for node in module.parents:
        if type(node) is ast.Constant and type(node.value) is str:
            found.setdefault(node.value, []).append(node)
    return found


def format_fields(module: Module, name: str) -> list[ast.Constant]:
    """The strings that take the attribute from an argument of `format`."""
    if not mentions(module, (".format",)):
        return []
    field = rf"(?<!\{{)\{{[\w.\[\]]*\.{re.escape(name)}\b"
    texts = (text for text in strings(module) if f".{name}" in text and re.search(field, text))
    return [strings(module)[text][0] for text in texts if re.search(field, module.source.text)]


def _origins(module: Module, node: ast.AST) -> _Origins:
    if meanings := module.meanings(node):
        for meaning in meanings:
            if isinstance(meaning, Definition):
                yield from _of_name(*meaning)
            elif isinstance(meaning, Package) or _may_give_an_object(meaning):
                yield None
        return
    match node:
        case ast.Attribute(_, key) | ast.Subscript(_, ast.Constant(key)) if key in DATA_MEMBERS:
            return
        case ast.Call(ast.Attribute(_, "get"), [ast.Constant(key)]) if key in DATA_MEMBERS:
            return
        case ast.Attribute():
            yield from _of_attribute(module, node)
        case ast.Call():
            yield from _of_call(module, node)
        case ast.Subscript(value) | ast.DictComp(_, value) | ast.NamedExpr(_, value):
            yield Site(module, value)
        case ast.ListComp(value) | ast.SetComp(value) | ast.GeneratorExp(value):
            yield Site(module, value)
        case ast.Name(name):
            yield from () if name.startswith("__") else [None]
        case _ if not isinstance(node, _PLAIN):
            yield from (Site(module, child) for child in children(node))


def _may_give_an_object(dotted: str) -> bool:
    from_airflow = dotted.startswith(("airflow.", "cosmos.")) and not _is_airflows_data(dotted)
    return from_airflow or bool(loader_named(dotted)) or dotted.startswith(_NAMESPACES)


def _is_airflows_data(dotted: str) -> bool:
    names = dotted.split(".")
    return any(name.endswith("Hook") or f"airflow.{name}" in _AIRFLOW_DATA for name in names) or (
        dotted.startswith(_AIRFLOW_DATA)
    )


def _of_attribute(module: Module, node: ast.Attribute) -> _Origins:
    stores = [each for each in module.scopes.attributes[node.attr] if isinstance(each.ctx, ast.Store)]
    for store in stores:
        yield _bound_to(module, store)
    for read in module.scopes.attributes[node.attr]:
        yield from _put_into(module, read)
    if not is_self(module, node.value):
        yield Site(module, node.value)
    elif not stores and module.parents[node] not in module.scopes.calls:
        yield None  # a base class sets it


def _of_call(module: Module, call: ast.Call) -> _Origins:
    target = callee(module, call)
    if target and target.function.name != "__init__":
        results = (n for n in walk(target.function) if isinstance(n, (ast.Return, ast.Yield, ast.YieldFrom)))
        yield from (Site(target.module, each.value) for each in results if each.value)
        yield from (Site(target.module, each) for each in target.function.decorator_list)
        return
    if last_name(call.func) not in DATA_MEMBERS:
        yield Site(module, call.func)
        # A client's answer is data, whatever it was asked. A function may give its arguments back.
        if module.meanings(call.func):
            yield from (Site(module, given) for given in (*call.args, *(k.value for k in call.keywords)))


def _of_name(module: Module, symbol: Symbol) -> _Origins:
    for binding in symbol.bindings:
        if isinstance(binding, ast.ClassDef):
            yield from _of_class(module, binding)
        elif isinstance(binding, ast.arg):
            yield from _of_parameter(module, binding)
        elif isinstance(binding, Def):
            yield from (Site(module, each) for each in binding.decorator_list)
        elif not isinstance(binding, ast.ExceptHandler):
            yield _bound_to(module, binding)
    for read in symbol.reads:
        yield from _put_into(module, read)


def _of_class(module: Module, definition: ast.ClassDef) -> _Origins:
    if any(not base or _may_give_an_object(base) for base in lineage(module, definition).outside):
        yield None


def _bound_to(module: Module, target: ast.AST) -> Site | None:
    """The expression from which a target gets its value, whole or as an item."""
    while isinstance(parent := module.parents[target], (ast.Tuple, ast.List, ast.Starred)):
        target = parent
    sources = (getattr(parent, field, None) for field in ("value", "iter", "context_expr"))
    return next((Site(module, source) for source in sources if source), None)


def _put_into(module: Module, container: ast.expr) -> _Origins:
    parent = module.parents[container]
    match parent, module.parents[parent]:
        case ast.Subscript(owner, _, ast.Store()), _ if owner is container:
            yield _bound_to(module, parent)
        case ast.Attribute(_, method), ast.Call(func, given) if method in MUTATORS and func is parent:
            yield from (Site(module, each) for each in given)


def _of_parameter(module: Module, parameter: ast.arg) -> _Origins:
    signature = module.parents[parameter]
    function = module.parents[signature]
    if is_self(module, parameter) and (owner := enclosing_class(module, function)):
        yield from _of_class(module, owner)
        return
    if _has_plain_type(module, parameter):
        return
    if not isinstance(function, Def) or parameter in (signature.vararg, signature.kwarg):
        yield None
        return
    if default := defaults(signature).get(parameter):
        yield Site(module, default)
    from_context = parameter.arg in OBJECT_KEYS
    if task_kind_of(module, function):
        yield from [None] * from_context
        return
    symbol = module.scopes.symbol_of[function]
    is_local = symbol.scope.node is not module.tree or not module.project.imports.edges_to(module.path)
    if (
        not symbol.reads
        or not is_local
        or function.decorator_list
        or isinstance(symbol.scope.node, ast.ClassDef)
    ):
        yield None
    positional = [*signature.posonlyargs, *signature.args]
    position = positional.index(parameter) if parameter in positional else None
    for read in symbol.reads:
        call, passed = module.parents[read], passed_to(module, read)
        if isinstance(call, ast.Call) and call.func is read and not has_unpacked_arguments(call):
            given = [argument(call, parameter.arg, position)]
        elif passed and passed[1] == "python_callable" and not from_context:
            given = [argument(passed[0], "op_args"), argument(passed[0], "op_kwargs")]
        else:
            yield None
            return
        yield from (Site(module, each) for each in given if each)


def _has_plain_type(module: Module, parameter: ast.arg) -> bool:
    if (own := parameter.annotation and module.defined_as(parameter.annotation)) and isinstance(
        own.node, ast.ClassDef
    ):
        return None not in _of_class(*own)
    name = module.qualified(parameter.annotation) if parameter.annotation else ""
    is_vague = name in _ANY_OBJECT or (name.startswith(_VAGUE_PACKAGES) and not _is_airflows_data(name))
    return bool(name) and not is_vague
