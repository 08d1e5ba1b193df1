"""What a call calls, and which parameter each argument lands in."""

from __future__ import annotations

import ast
from typing import NamedTuple

from dagfix_codemods.airflow.names import DAG, canonical, is_operator_name, task_decorator_kind
from dagfix_codemods.analysis.index.project import Definition, Meaning, Module, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def, Function

CACHE_DECORATORS = frozenset({"functools.cache", "functools.lru_cache"})
_RETRIES = ("tenacity.retry", "backoff.on_exception", "backoff.on_predicate", "retry.retry")
#: Decorators that neither call a function by themselves nor read its annotations.
_PLAIN_DECORATORS = (
    *("builtins.staticmethod", "builtins.classmethod", "builtins.property", "abc.abstractmethod"),
    *(*CACHE_DECORATORS, "functools.cached_property", "functools.wraps"),
    *("contextlib.contextmanager", "typing.overload", "typing.override", "typing.final"),
    *_RETRIES,
    *("airflow.utils.decorators.apply_defaults", "airflow.utils.session.provide_session"),
    *("airflow.utils.db.provide_session", "airflow.dag", "airflow.task_group"),
)


class Lineage(NamedTuple):
    #: The project's own classes, in the order in which methods are looked for.
    own: list[Site]
    #: Dotted names of bases from outside the project, as imported. "" is one that we cannot name.
    outside: list[str]


class Callee(NamedTuple):
    module: Module
    function: Def
    #: The first parameter is `self` or `cls`, which the call does not pass.
    bound: bool


def argument(call: ast.Call, name: str, position: int | None = None) -> ast.expr | None:
    for keyword in call.keywords:
        if keyword.arg == name:
            return keyword.value
    if position is None or position >= len(call.args):
        return None
    shifted = any(isinstance(arg, ast.Starred) for arg in call.args[: position + 1])
    return None if shifted else call.args[position]


def has_unpacked_arguments(call: ast.Call) -> bool:
    return any(isinstance(arg, ast.Starred) for arg in call.args) or any(k.arg is None for k in call.keywords)


def last_name(node: ast.AST) -> str:
    """The last part of a name or dotted name: `get` in `Variable.get`."""
    return node.attr if type(node) is ast.Attribute else node.id if type(node) is ast.Name else ""


def decorator_name(module: Module, decorator: ast.expr) -> str:
    """A decorator's canonical name, also through a preset such as `small = task(pool="small")`."""
    node = decorator.func if isinstance(decorator, ast.Call) else decorator
    if name := module.qualified(node):
        return name
    preset = module.value_of(node)
    if preset and isinstance(preset.node, ast.Call):
        return preset.module.qualified(preset.node.func) or _retry_made_by(*preset)
    return _retry_made_by(module, decorator) if isinstance(decorator, ast.Call) else ""


def _retry_made_by(module: Module, call: ast.Call) -> str:
    """The retry decorator that a call gives, if the project's function does nothing but return one."""
    own = module.defined_as(call.func)
    match own and own.node:
        case ast.FunctionDef(
            body=[ast.Return(ast.Call(func))] | [ast.Expr(ast.Constant()), ast.Return(ast.Call(func))],
            decorator_list=[],
        ) if own and own.module.qualified(func) in _RETRIES:
            return own.module.qualified(func)
    return ""


def decorator_names(module: Module, function: Function) -> list[str]:
    return [decorator_name(module, d) for d in getattr(function, "decorator_list", ())]


def is_property(module: Module, function: Function) -> bool:
    return any(name.endswith("property") for name in decorator_names(module, function))


def task_kind(module: Module, decorator: ast.expr) -> str | None:
    """Which kind of task a decorator makes, if it makes one."""
    node = decorator.func if isinstance(decorator, ast.Call) else decorator
    if name := decorator_name(module, decorator):
        return task_decorator_kind(name)
    match node:
        case ast.Attribute(owner, "task") if _is_dag(module, owner):
            return "python"
        case ast.Attribute(ast.Attribute(owner, "task"), kind) if _is_dag(module, owner):
            return kind
    return None


def _is_dag(module: Module, node: ast.expr) -> bool:
    """Whether a name is only ever bound to a `DAG(...)`."""
    found = module.definition(node)
    if found is None:
        return False
    home, holders = found.module, [found.module.parents[binding] for binding in found.symbol.bindings]
    values = (
        each.context_expr if isinstance(each, ast.withitem) else getattr(each, "value", None)
        for each in holders
    )
    return all(isinstance(value, ast.Call) and home.qualified(value.func) == DAG for value in values)


@remembered
def task_kind_of(module: Module, function: Function) -> str | None:
    kinds = [kind for d in getattr(function, "decorator_list", ()) if (kind := task_kind(module, d))]
    return kinds[-1] if kinds else None


def unknown_decorators(module: Module, function: Function) -> list[ast.expr]:
    return [
        decorator
        for decorator in getattr(function, "decorator_list", ())
        if decorator_name(module, decorator) not in _PLAIN_DECORATORS
        and last_name(decorator) != "setter"
        and not task_kind(module, decorator)
    ]


@remembered
def lineage(module: Module, definition: ast.ClassDef) -> Lineage:
    found = Lineage([], [])
    todo = [Site(module, definition)]
    while todo:
        site = todo.pop(0)
        if site in found.own:
            continue
        found.own.append(site)
        for base in (each.value if isinstance(each, ast.Subscript) else each for each in site.node.bases):
            own = site.module.defined_as(base)
            if own and isinstance(own.node, ast.ClassDef):
                todo.append(own)
            elif site.module.qualified(base) not in ("builtins.object", "abc.ABC"):
                meanings = (m for m in site.module.meanings(base) if not _falls_back_to_object(m))
                found.outside.extend([m if isinstance(m, str) else "" for m in meanings] or [""])
    return found


def _falls_back_to_object(meaning: Meaning) -> bool:
    """Whether a name is only imported or set to `object`, as by `except ImportError: Base = object`."""
    if not isinstance(meaning, Definition):
        return False
    module, symbol = meaning
    values = (module.assigned_to(each) for each in symbol.bindings if not isinstance(each, ast.alias))
    return all(value is not None and module.qualified(value) == "builtins.object" for value in values)


def metaclasses(module: Module, definition: ast.ClassDef) -> Lineage:
    """The metaclasses that a class and its own bases name, with their bases."""
    found = Lineage([], [])
    for home, each in lineage(module, definition).own:
        for given in (keyword.value for keyword in each.keywords if keyword.arg in ("metaclass", None)):
            own = home.defined_as(given)
            is_own = own and isinstance(own.node, ast.ClassDef)
            classes, outside = lineage(*own) if own and is_own else ([], [home.qualified(given)])
            found.own.extend(classes)
            found.outside.extend(outside)
    return found


def methods_of(classes: list[Site]) -> list[Site]:
    return [Site(module, each) for module, owner in classes for each in owner.body if isinstance(each, Def)]


def is_operator_class(module: Module, definition: ast.ClassDef) -> bool:
    return any(map(is_operator_name, lineage(module, definition).outside))


def class_called(call: ast.Call) -> ast.expr:
    """The `Class` of `Class(...)`, or of `Class.partial(...)`."""
    func = call.func
    return func.value if type(func) is ast.Attribute and func.attr == "partial" else func


def operator_name(module: Module, call: ast.Call) -> str | None:
    """For a call that makes an operator, `.partial()` too: the outside class that it is or extends."""
    node = class_called(call)
    own = module.defined_as(node)
    names = lineage(*own).outside if own and isinstance(own.node, ast.ClassDef) else module.meanings(node)
    return next((canonical(name) for name in names if isinstance(name, str) and is_operator_name(name)), None)


def find_method(classes: list[Site], name: str) -> Site | None:
    for module, definition in classes:
        symbol = module.scopes.of[definition].symbols.get(name)
        if symbol and isinstance(symbol.bindings[-1], Def):
            return Site(module, symbol.bindings[-1])
    return None


def is_self(module: Module, node: ast.AST) -> bool:
    """Whether a name is a method's first parameter, which holds its instance or class."""
    symbol = module.scopes.symbol_of.get(node)
    method = symbol.scope.node if symbol else None
    if not symbol or not isinstance(method, Def) or not isinstance(module.parents[method], ast.ClassDef):
        return False
    is_first = symbol.bindings == [*method.args.posonlyargs, *method.args.args][:1]
    return is_first and "builtins.staticmethod" not in decorator_names(module, method)


def class_of(module: Module, node: ast.expr) -> Site | None:
    """The project's class that an expression is, or is plainly an instance of."""
    if is_self(module, node):
        return Site(module, module.parents[module.scopes.symbol_of[node].scope.node])
    module, node = module.value_of(node) or (module, node)
    own = module.defined_as(node.func if isinstance(node, ast.Call) else node)
    return own if own and isinstance(own.node, ast.ClassDef) else None


def is_super_call(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "super"


def enclosing_class(module: Module, node: ast.AST) -> ast.ClassDef | None:
    return next(
        (owner for owner, _ in module.scopes.ancestors(node) if isinstance(owner, ast.ClassDef)), None
    )


@remembered
def callee(module: Module, call: ast.Call) -> Callee | None:
    """The project's function that a call runs at once. A `@task` is only declared by a call."""
    func = call.func
    if own := module.defined_as(func):
        if isinstance(own.node, ast.ClassDef):
            init = find_method(lineage(*own).own, "__init__")
            return init and Callee(*init, bound=True)
        return None if task_kind_of(*own) else Callee(*own, bound=False)
    if not isinstance(func, ast.Attribute):
        return None
    if is_super_call(func.value) and (owner := enclosing_class(module, call)):
        method = find_method(lineage(module, owner).own[1:], func.attr)
    else:
        receiver = class_of(module, func.value)
        method = receiver and find_method(lineage(*receiver).own, func.attr)
    if method is None or task_kind_of(*method):
        return None
    decorators = decorator_names(*method)
    on_class = module.defined_as(func.value) is not None and "builtins.classmethod" not in decorators
    return Callee(*method, bound=not on_class and "builtins.staticmethod" not in decorators)


def parameter(target: Callee, passed_as: int | str) -> ast.arg | None:
    """The parameter that takes an argument passed by position or keyword. It may be `*args` or `**kwargs`."""
    signature = target.function.args
    if isinstance(passed_as, str):
        named = (*signature.args, *signature.kwonlyargs)
        return next((arg for arg in named if arg.arg == passed_as), signature.kwarg)
    positional = [*signature.posonlyargs, *signature.args][target.bound :]
    return positional[passed_as] if passed_as < len(positional) else signature.vararg


def defaults(signature: ast.arguments) -> dict[ast.arg, ast.expr]:
    positional = [*signature.posonlyargs, *signature.args]
    pairs = (
        *zip(reversed(positional), reversed(signature.defaults), strict=False),
        *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
    )
    return {arg: default for arg, default in pairs if default}


def parameter_with_default(signature: ast.arguments, default: ast.AST) -> ast.arg:
    return next(arg for arg, value in defaults(signature).items() if value is default)


def passed_to(module: Module, node: ast.AST) -> tuple[ast.Call, int | str] | None:
    """The call that an expression is a plain argument of, with its position or keyword."""
    parent = module.parents[node]
    if isinstance(parent, ast.keyword) and parent.arg and isinstance(module.parents[parent], ast.Call):
        return module.parents[parent], parent.arg
    if isinstance(parent, ast.Call) and node in parent.args:
        position = parent.args.index(node)
        if not any(isinstance(arg, ast.Starred) for arg in parent.args[: position + 1]):
            return parent, position
    return None


def is_overridden(module: Module, call: ast.Call) -> bool:
    """Whether `self.name()` may run a subclass's method instead of the one that `callee` gives."""
    func = call.func
    owner = (
        class_of(module, func.value)
        if isinstance(func, ast.Attribute) and is_self(module, func.value)
        else None
    )
    return owner is not None and _has_override(*owner, last_name(func))


@remembered
def _has_override(module: Module, definition: ast.ClassDef, name: str) -> bool:
    project, owner = module.project, Site(module, definition)
    paths = [module.path, *project.defining(name) & project.imports.dependents(module.path)]
    return any(
        isinstance(node, ast.ClassDef) and name in scope.symbols and owner in lineage(other, node).own[1:]
        for other in filter(None, map(project.module_or_none, paths))
        for node, scope in other.scopes.of.items()
    )
