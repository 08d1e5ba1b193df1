"""Follows a function, as a value, to each site that calls it or hands it on, and names that site's role."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from dagfix_codemods.airflow.names import canonical, is_callback_argument, is_isolated
from dagfix_codemods.analysis.index.calls import (
    callee,
    enclosing_class,
    find_method,
    is_operator_class,
    is_super_call,
    last_name,
    lineage,
    operator_name,
    parameter,
    task_kind,
)
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.index.scopes import Function
from dagfix_codemods.analysis.uses.uses import live_uses
from dagfix_codemods.analysis.values.steps import At, Step, To, steps, trace

_DESCRIBES_FUNCTION = ("__name__", "__qualname__", "__doc__", "__module__", "cache_clear", "cache_info")


class Role(Enum):
    #: The site calls it.
    CALL = auto()
    #: The site gives it to code that we cannot follow.
    ESCAPE = auto()
    #: The site calls a method of its name, on an object whose class we cannot tell.
    NAMESAKE = auto()
    #: Airflow calls it once, as a task's body.
    TASK = auto()
    #: Airflow calls it in a task's process, perhaps many times: a poke, a callback, a macro.
    HOOK = auto()
    #: Airflow sends its source to another interpreter.
    ISOLATED = auto()


class Caller(NamedTuple):
    role: Role
    #: For a CALL, the call or decorator.
    site: Site


def task_role(operator_or_kind: str) -> Role:
    if is_isolated(operator_or_kind):
        return Role.ISOLATED
    return Role.HOOK if "sensor" in operator_or_kind.lower() else Role.TASK


def callers_of_value(references: list[Site]) -> Iterator[Caller]:
    """Follows a function, as a value, to wherever it is called or handed over."""

    def advance(at: At[None], step: Step) -> Iterator[At[None] | Caller]:
        return (each if isinstance(each, Caller) else At(*each, None) for each in take_step(at.site, step))

    return trace([At(*site, None) for site in references], advance)


def take_step(here: Site, step: Step) -> Iterator[Caller | Site]:
    module = here.module
    match step:
        case Step(To.CALLED, call):
            yield Caller(Role.CALL, Site(module, call) if isinstance(call, ast.Call) else here)
        case Step(To.ATTRIBUTE | To.METHOD | To.OVERWRITTEN, _, str(name)) if name in _DESCRIBES_FUNCTION:
            return
        case Step(To.TESTED | To.DROPPED):
            return
        case Step(To.CONTAINER, _, _, key) if _is_callback_key(key):
            yield Caller(Role.HOOK, here)
        case Step(To.SAME | To.CONTAINER | To.ITEM | To.KEY, result) | Step(
            To.UNPACKED, ast.Dict() as result
        ):
            yield Site(module, result)
        case Step(To.ASSIGNED, ast.expr() as target):
            yield from _assigned(module, target, here)
        case Step(To.RETURNED, ast.FunctionDef() as outer) if not is_method(module, outer):
            for site in live_uses(module, module.scopes.symbol_of[outer]).reads:
                [use, *_] = steps(*site)
                is_call = use.to is To.CALLED and isinstance(use.node, ast.Call)
                yield Site(site.module, use.node) if is_call else Caller(Role.ESCAPE, site)
        case Step(To.ARGUMENT, call, int() | str() as passed_as):
            yield from _passed(module, call, passed_as, here)
        case _:
            yield Caller(Role.ESCAPE, here)


def is_method(module: Module, function: Function) -> bool:
    return isinstance(module.parents[function], ast.ClassDef)


def _is_callback_key(key: ast.expr | None) -> bool:
    return isinstance(key, ast.Constant) and isinstance(key.value, str) and is_callback_argument(key.value)


def _assigned(module: Module, target: ast.expr, here: Site) -> Iterator[Caller | Site]:
    owner = enclosing_class(module, target)
    if isinstance(target, ast.Name) and not isinstance(
        module.scopes.symbol_of[target].scope.node, ast.ClassDef
    ):
        yield from live_uses(module, module.scopes.symbol_of[target]).reads
    elif _is_callback_key(getattr(target, "slice", None)) or is_callback_argument(last_name(target)):
        yield Caller(Role.HOOK, here)
    elif owner and isinstance(target, ast.Attribute) and is_operator_class(module, owner):
        yield Caller(Role.HOOK, here)
        yield from (
            Site(module, n) for n in module.scopes.attributes[target.attr] if isinstance(n.ctx, ast.Load)
        )
    else:
        yield Caller(Role.ESCAPE, here)


def _calls_in_its_own_way(module: Module, call: ast.Call) -> bool:
    own = module.defined_as(call.func)
    classes = lineage(*own).own if own and isinstance(own.node, ast.ClassDef) else []
    return any(find_method(classes, name) for name in ("execute", "execute_callable", "pre_execute"))


def _passed(module: Module, call: ast.Call, passed_as: int | str, here: Site) -> Iterator[Caller | Site]:
    target = callee(module, call)
    landing = target and parameter(target, passed_as)
    named = target and landing not in (None, target.function.args.kwarg, target.function.args.vararg)
    operator = operator_name(module, call)
    if (
        not operator
        and is_super_call(getattr(call.func, "value", call))
        and (owner := enclosing_class(module, call))
    ):
        operator = canonical(lineage(module, owner).outside[0]) if is_operator_class(module, owner) else None
    if target and landing and named:
        yield from (Site(target.module, read) for read in target.module.scopes.symbol_of[landing].reads)
    elif isinstance(passed_as, str) and is_callback_argument(passed_as):
        yield Caller(Role.HOOK, here)
    elif operator:
        role = task_role(operator) if passed_as == "python_callable" else Role.HOOK
        is_plain = operator.startswith("airflow.") and not _calls_in_its_own_way(module, call)
        yield Caller(Role.HOOK if role is Role.TASK and not is_plain else role, here)
    elif kind := task_kind(module, call.func):
        yield Caller(task_role(kind), here)
    elif module.qualified(call.func) in ("functools.partial", "builtins.dict") or passed_as == "default_args":
        yield Site(module, call) if passed_as != "default_args" else Caller(Role.HOOK, here)
    else:
        yield Caller(Role.ESCAPE, here)
