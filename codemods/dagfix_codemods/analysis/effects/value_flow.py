"""Data flow that all analyses share: follows a value through names, containers and project functions."""

from __future__ import annotations

import ast
from typing import TypeVar

from dagfix_codemods.analysis.index.calls import (
    callee,
    class_of,
    is_overridden,
    operator_name,
    parameter,
    unknown_decorators,
)
from dagfix_codemods.analysis.index.control_flow import binding_at
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.index.scopes import Function
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.class_users import attribute_uses, class_users, self_reads
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.analysis.values.containers import ANY, Keys, container_moves
from dagfix_codemods.analysis.values.steps import At, Step, To

T = TypeVar("T")

#: A value that is nested more deeply is lost to sight, which ends a list that is put into itself.
_MAX_KEYS = 8


def carry(at: At[Keys], step: Step) -> list[At[Keys]] | None:
    """Where a step takes a value unchanged. None if it does something else, or leads out of sight."""
    module, node, keys = at
    if len(keys) > _MAX_KEYS:
        return None
    moves = container_moves(module, node, step, keys)
    if moves is not None:
        found = [
            _stored(module, move.node, move.keys) if move.stored else [At(module, move.node, move.keys)]
            for move in moves
        ]
        return _joined(found) if all(move.separator is None for move in moves) else None
    match step:
        case Step(To.SAME):
            return [at.on(step.node)]
        case Step(To.ASSIGNED):
            return _stored(module, step.node, keys)
        case Step(To.RETURNED):
            return _holding(results_of(module, step.node), keys)
        case Step(To.ARGUMENT, call, int() | str() as passed_as):
            return _passed(module, call, passed_as, keys)
        case Step(To.UNPACKED, ast.Call() as call, "**") if keys and isinstance(keys[0], str):
            return _passed(module, call, keys[0], keys[1:])
        case Step(To.DROPPED):
            return []
    return None


def carry_object(at: At[Keys], step: Step) -> list[At[Keys]] | None:
    """Like `carry`, for an object that matters only to code that gets hold of it, and not for its text.

    None if the step uses a member of it, passes it to other code, or leads out of sight.
    """
    module, node, keys = at
    if (carried := carry(at, step)) is not None or len(keys) > _MAX_KEYS:
        return carried
    match step:
        case Step(To.TESTED) | Step(To.ENTERED, None) | Step(To.KEY, ast.Subscript(ctx=ast.Load())):
            return []
        case Step(To.OPERAND, ast.JoinedStr() | ast.BinOp(ast.Constant(str()), ast.Mod())):
            return []
        case Step(To.OPERAND, ast.BinOp(_, ast.RShift() | ast.LShift(), right) as edge):
            return [at.on(edge)] if right is node else []
        case Step(To.ASSIGNED, ast.Attribute(owner, name)) if class_of(module, owner):
            return _holding(reads_of_attribute(module, name), keys)
        case Step(To.ASSIGNED, ast.Name(name) as target) if symbol := module.scopes.symbol_of.get(target):
            in_class_body = [Site(module, read) for read in symbol.reads]
            return _holding([*in_class_body, *reads_of_attribute(module, name)], keys)
        case Step(To.ENTERED, target):
            return _holding(reads_within(module, target), keys)
        case Step(To.LOOPED, target) | Step(To.ASSIGNED, ast.Tuple() | ast.List() as target):
            return _holding(reads_within(module, target), ())
    return None


def reads_of(module: Module, target: ast.AST) -> list[Site] | None:
    """The reads that may give what a name or parameter holds. None for any other target."""
    symbol = module.scopes.symbol_of.get(target)
    if symbol is None or isinstance(symbol.scope.node, ast.ClassDef):
        return None

    def may_see(read: Site) -> bool:
        is_own = read.module is module and read.node in own and target in symbol.bindings
        bound = binding_at(*read) if is_own else None
        return bound in (None, target) or isinstance(module.parents[bound], ast.AugAssign)

    reads = uses(module, symbol).reads
    own = set(symbol.reads) if len(symbol.bindings) > 1 else ()
    return list(filter(may_see, reads)) if own else reads


def reads_within(module: Module, target: ast.AST) -> list[Site] | None:
    """The reads of every name in a target such as `key, (first, *rest)`."""
    if isinstance(target, ast.Starred):
        return reads_within(module, target.value)
    if not isinstance(target, (ast.Tuple, ast.List)):
        return reads_of(module, target)
    return _joined([reads_within(module, item) for item in target.elts])


def reads_of_attribute(module: Module, name: str) -> list[Site]:
    """The reads that may give what is stored in an attribute of this name, on any object."""
    found = attribute_uses(module, name)
    return [
        read for read in found if type(read.node.ctx) is ast.Load and not read.module.qualified(read.node)
    ]


def instances_of(module: Module, owner: ast.ClassDef) -> list[Site]:
    """The expressions that first give an instance of a class: each `self`, and each call of the class.

    An operator's call only declares a task, which gets its instance from Airflow.
    """
    made = (site for role, site in class_users(module, owner) if role is Role.CALL)
    return [*self_reads(module, owner), *(site for site in made if not operator_name(*site))]


def results_of(module: Module, function: Function) -> list[Site] | None:
    """The calls that give what a function returns. None if Airflow or code out of sight gets it too."""
    found = callers(module, function)
    is_plain = all(
        role is Role.CALL and isinstance(site.node, (ast.Call, ast.Attribute)) for role, site in found
    )
    return [site for _, site in found] if is_plain else None


def _stored(module: Module, target: ast.AST, keys: Keys) -> list[At[Keys]] | None:
    if isinstance(target, ast.Tuple) and keys and not any(type(item) is ast.Starred for item in target.elts):
        items = (item for position, item in enumerate(target.elts) if keys[0] in (position, ANY))
        return _joined([_stored(module, item, keys[1:]) for item in items])
    return _holding(reads_of(module, target), keys)


def _passed(module: Module, call: ast.Call, passed_as: int | str, keys: Keys) -> list[At[Keys]] | None:
    target = callee(module, call)
    landing = target and parameter(target, passed_as)
    if not target or not landing or is_overridden(module, call) or unknown_decorators(*target[:2]):
        return None
    signature = target.function.args
    if landing in (signature.kwarg, signature.vararg):
        keys = (passed_as if landing is signature.kwarg else ANY, *keys)
    return _stored(target.module, landing, keys)


def _holding(sites: list[Site] | None, keys: Keys) -> list[At[Keys]] | None:
    return None if sites is None else [At(*site, keys) for site in sites]


def _joined(found: list[list[T] | None]) -> list[T] | None:
    return None if None in found else [at for each in found for at in each or ()]
