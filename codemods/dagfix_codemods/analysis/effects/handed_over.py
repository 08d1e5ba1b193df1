"""Finds functions that may run in another thread or process, or inside Airflow's database session."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from enum import Enum, auto

from dagfix_codemods.airflow.names import is_session_api
from dagfix_codemods.analysis.effects.value_flow import carry_object, instances_of
from dagfix_codemods.analysis.index.calls import (
    callee,
    class_of,
    decorator_name,
    enclosing_class,
    is_operator_class,
    is_super_call,
    last_name,
    lineage,
    unknown_decorators,
)
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def, Function
from dagfix_codemods.analysis.timing.callers import CONSTRUCTORS, callers
from dagfix_codemods.analysis.timing.class_users import relatives
from dagfix_codemods.analysis.timing.function_values import Role, callers_of_value
from dagfix_codemods.analysis.uses.receivers import from_context
from dagfix_codemods.analysis.values.containers import Keys
from dagfix_codemods.analysis.values.kinds import call_does
from dagfix_codemods.analysis.values.steps import At, Step, To, steps, trace
from dagfix_codemods.libraries.calls import Effect, Kind, function_does

#: How a method names its own class, to make another instance.
_OWN_CLASS = ("cls", "type", "__class__")


class Runs(Enum):
    IN_THREADS = auto()
    #: Code that we do not know has it, and may send it to another process.
    ANYWHERE = auto()


@remembered
def handed_over(module: Module, function: Function) -> dict[Runs, Site]:
    """How a function may run other than in its caller's thread, with a place that hands it over."""
    found: dict[Runs, Site] = {}
    decorators, owner = unknown_decorators(module, function), module.parents[function]
    escapes = [site for role, site in callers(module, function) if role is Role.ESCAPE]
    for decorator in decorators:
        escapes += _wrapper_escapes(module, decorator)
    for site in escapes:
        if site.node is function or (isinstance(site.node, ast.Call) and _is_call_of(site, function, owner)):
            continue
        if runs := _runs(site):
            found.setdefault(runs, site)
    if not isinstance(owner, ast.ClassDef):
        return found
    if getattr(function, "name", "") not in CONSTRUCTORS:
        found = dict(reversed(instance_escapes(module, owner))) | found
    # A base class that we cannot read calls its methods as it likes.
    for base in relatives(module, owner).outside:
        does = function_does(base)
        if not base.startswith("airflow.") and not (does and does.effect is Effect.PURE):
            runs = Runs.IN_THREADS if does and does.gives is Kind.THREADS else Runs.ANYWHERE
            found.setdefault(runs, Site(module, owner))
    return found


@remembered
def instance_escapes(module: Module, owner: ast.ClassDef) -> list[tuple[Runs, Site]]:
    """Where an instance goes to code that we cannot read, which may call it or any of its methods."""
    starts = [At[Keys](*site, ()) for site in instances_of(module, owner)]
    if is_operator_class(module, owner):
        starts += (At[Keys](module, node, ()) for node in from_context(module, "task"))
    return list(trace(starts, _follow_instance))


def _follow_instance(at: At[Keys], step: Step) -> Iterable[At[Keys] | tuple[Runs, Site]]:
    """Takes one step with an instance. A step that is not known to keep it in sight is an escape."""
    module, node, keys = at
    if (carried := carry_object(at, step)) is not None:
        return carried
    match step:
        case Step(To.ARGUMENT | To.UNPACKED, ast.Call() as call):
            does = call_does(module, call)
            if does and does.gives is Kind.THREADS:
                return [(Runs.IN_THREADS, at.site)]
            if does and does.effect in (Effect.PURE, Effect.LOGS) and not does.changes:
                return [] if does.gives is Kind.TEXT else [at.on(call)]
            if _goes_to_airflow(module, call):
                return []
        case Step(To.METHOD, ast.Call(_, [], []) as call) if keys:
            return [At(module, call, keys[1:])]
        case _ if keys:
            pass
        case Step(To.ITEM, part) | Step(To.ATTRIBUTE, part, "__class__"):
            return [at.on(part)]
        case Step(To.CALLED, ast.Call() as call) if last_name(getattr(node, "func", node)) in _OWN_CLASS:
            return [at.on(call)]
        case Step(To.ATTRIBUTE | To.METHOD | To.CALLED | To.OVERWRITTEN):
            return []  # a method's `self` is followed from there
    return [(Runs.ANYWHERE, at.site)]


def _goes_to_airflow(module: Module, call: ast.Call) -> bool:
    """Whether a call is `super` or Airflow's own, which calls an object's methods in the task's process."""
    name, does = module.qualified(call.func), call_does(module, call)
    if name.startswith("airflow.") or (does and does.effect is Effect.DECLARES) or is_super_call(call):
        return True
    receiver = getattr(call.func, "value", None)
    if receiver is None or callee(module, call):
        return False
    inside = enclosing_class(module, call) if is_super_call(receiver) else None
    owner = Site(module, inside) if inside else class_of(module, receiver)
    bases = lineage(*owner).outside if owner else []
    is_stored = any(type(each.ctx) is ast.Store for each in module.scopes.attributes[last_name(call.func)])
    return bool(bases) and all(base.startswith("airflow.") for base in bases) and not is_stored


def _is_call_of(call: Site, function: Function, owner: ast.AST) -> bool:
    """Whether a call directly calls a decorated function, or instantiates a method's class."""
    target = callee(*call)
    own = call.module.defined_as(call.node.func)
    makes_instance = (
        own is not None and isinstance(own.node, ast.ClassDef) and isinstance(owner, ast.ClassDef)
    )
    return makes_instance or (target is not None and target.function is function)


def _wrapper_escapes(module: Module, decorator: ast.expr) -> Iterator[Site]:
    """Where a decorator hands on the function that it is given. One of another package's may do anything."""
    own = module.defined_as(getattr(decorator, "func", decorator))
    if own is None or not isinstance(own.node, Def):
        if (
            does := function_does(decorator_name(module, decorator))
        ) is None or does.effect is not Effect.PURE:
            yield Site(module, decorator)
        return
    home, definition = own
    inner = [each for each in definition.body if isinstance(each, Def)]
    for applied in inner if isinstance(decorator, ast.Call) else [definition]:
        reads = [
            Site(home, read) for arg in applied.args.args[:1] for read in home.scopes.symbol_of[arg].reads
        ]
        yield from (site for role, site in callers_of_value(reads) if role is Role.ESCAPE)


def _runs(escape: Site) -> Runs | None:
    [step, *_] = steps(*escape)
    if step.to is To.RETURNED or (step.to is To.ATTRIBUTE and escape.module.defined_as(escape.node)):
        return None  # a decorator gives it back, or a class's attribute is read
    if step.to is To.METHOD and escape.module.defined_as(escape.node):
        return None
    does = call_does(escape.module, step.node) if step.to is To.ARGUMENT else None
    if does and does.gives is Kind.THREADS:
        return Runs.IN_THREADS
    return None if does and does.effect is Effect.PURE and not does.changes else Runs.ANYWHERE


@remembered
def may_hold_session(module: Module) -> bool:
    """Whether a module's functions may have Airflow 2's session open, which a look-up commits or closes."""
    project = module.project
    if not module.settings.may_be(2) and not module.settings.may_be(1):
        return False
    users = project.fact("session users", lambda: {each.path for each in _session_users(module)})
    return not users.isdisjoint((module.path, *project.imports.dependencies(module.path)))


def _session_users(module: Module) -> Iterator[Module]:
    for each in module.project.live_modules(module.project.containing("ession")):
        attributes = (
            node for name, nodes in each.scopes.attributes.items() if "ession" in name for node in nodes
        )
        names = (read for scope in each.scopes.of.values() for read in scope.loads)
        if any(is_session_api(each.qualified(node)) for node in (*attributes, *names)):
            yield each
