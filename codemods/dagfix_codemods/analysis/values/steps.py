"""The data-flow walker: classifies what the code around an expression does with its value.

`steps` says what the code around an expression does with its value, and `trace` repeats that until nothing
new is reached. A client matches on the kinds that it understands, and says what the rest mean to it.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable, Iterator
from enum import Enum, auto
from typing import Any, Generic, NamedTuple, TypeVar

from dagfix_codemods.analysis.index.calls import parameter_with_default, passed_to
from dagfix_codemods.analysis.index.project import Module, Site, lasting

H = TypeVar("H", bound=Hashable)
R = TypeVar("R")

#: Code that builds a tree nests a value in exponentially many ways, so only the nearest are followed.
_MAX_FORMS = 64


class To(Enum):
    """What is done with a value `x`. Each comment ends in the step's `node`."""

    #: `x or y`, `x if a else b`, `await x`: the expression that gives the same object.
    SAME = auto()
    #: `[x]`, `{key: x}`, `[x for ...]`: the container. A tuple's position is the `name`.
    CONTAINER = auto()
    #: `*x` or `**x`, which is the `name`: the call or container.
    UNPACKED = auto()
    #: `x[key]`: that expression.
    ITEM = auto()
    #: `x.name`: that expression.
    ATTRIBUTE = auto()
    #: `x.name(...)`: the call.
    METHOD = auto()
    #: `x[key] = ...`, `x.name += ...`, `del x[key]`: that target.
    OVERWRITTEN = auto()
    #: `target = x`, or a parameter's default: the target or parameter.
    ASSIGNED = auto()
    #: `target += x`: the target.
    ADDED = auto()
    #: `for target in x`: the target.
    LOOPED = auto()
    #: `with x as target`: the target, or None.
    ENTERED = auto()
    #: `x(...)`: the call. For `@x`, the definition.
    CALLED = auto()
    #: `f(x)`: the call. The position or keyword is the `name`.
    ARGUMENT = auto()
    #: `x + y`, `-x`, `f"{x}"`: the expression that is computed from it.
    OPERAND = auto()
    #: `y[x]`, `{x: y}`: the subscript or dict.
    KEY = auto()
    #: `return x`, or a lambda's body: the function.
    RETURNED = auto()
    #: `if x`, `not x`, `x == y`: the statement or expression, which learns only a truth value.
    TESTED = auto()
    #: `x` alone: the statement.
    DROPPED = auto()
    #: Anything else, such as `yield`, `raise` or `match`: the code around it.
    UNKNOWN = auto()


class Step(NamedTuple):
    to: To
    node: Any
    name: str | int | None = None
    #: The key under which it is put into a dict, or by which an item is taken or overwritten.
    key: ast.expr | None = None


class At(NamedTuple, Generic[H]):
    """A position in a data-flow trace: an expression that gives the value, and what is known of it there."""

    module: Module
    node: Any
    held: H

    @property
    def site(self) -> Site:
        return Site(self.module, self.node)

    def on(self, node: ast.AST) -> At[H]:
        return At(self.module, node, self.held)


def trace(starts: Iterable[At[H]], advance: Callable[[At[H], Step], Iterable[At[H] | R]]) -> Iterator[R]:
    """Calls `advance` for each step, nearest first. Follows each `At` that it gives, and yields the rest.

    A value that keeps coming back to an expression in new forms is lost to sight: its step there is UNKNOWN.
    """
    came_from: dict[At[H], At[H] | None] = dict.fromkeys(starts)
    todo = list(came_from)
    forms: dict[ast.AST, int] = {}
    for at in todo:
        forms[at.node] = count = forms.get(at.node, 0) + 1
        is_lost = count > _MAX_FORMS and _came_back(at, came_from)
        for step in [Step(To.UNKNOWN, at.module.parents[at.node])] if is_lost else steps(at.module, at.node):
            for result in advance(at, step):
                if not isinstance(result, At):
                    yield result
                elif result not in came_from:
                    came_from[result] = at
                    todo.append(result)


def _came_back(at: At[H], came_from: dict[At[H], At[H] | None]) -> bool:
    """Whether a value has been at this expression before, as in a loop or a recursion."""
    earlier = came_from[at]
    while earlier and earlier.node is not at.node:
        earlier = came_from[earlier]
    return earlier is not None


@lasting
def steps(module: Module, node: Any) -> list[Step]:
    """What the code directly around an expression does with its value."""
    parent = module.parents[node]
    match parent:
        case ast.Call() | ast.keyword():
            return [_in_call(module, node, parent)]
        case ast.Attribute(_, name, context):
            call = module.parents[parent]
            if type(call) is ast.Call and call.func is parent:
                return [Step(To.METHOD, call, name)]
            return [Step(To.ATTRIBUTE if type(context) is ast.Load else To.OVERWRITTEN, parent, name)]
        case ast.Subscript(owner, key, context) if owner is node:
            return [Step(To.ITEM if type(context) is ast.Load else To.OVERWRITTEN, parent, key=key)]
        case ast.Assign(targets, value) if value is node:
            return [Step(To.ASSIGNED, target) for target in targets]
        case ast.Dict(keys, values) if node in values:
            given = keys[values.index(node)]
            return [Step(To.CONTAINER, parent, key=given) if given else Step(To.UNPACKED, parent, "**")]
        case ast.Tuple(items) if not any(type(item) is ast.Starred for item in items):
            return [Step(To.CONTAINER, parent, items.index(node))]
        case ast.List() | ast.Tuple() | ast.Set() | ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
            return [Step(To.CONTAINER, parent)]
        case ast.DictComp(key, value) if value is node:
            return [Step(To.CONTAINER, parent, key=key)]
        case ast.Subscript() | ast.Dict() | ast.DictComp() | ast.Slice():
            return [Step(To.KEY, parent)]
        case ast.FormattedValue():
            return [Step(To.OPERAND, module.parents[parent])]
        case ast.UnaryOp(ast.Not()) | ast.Compare() | ast.If() | ast.While():
            return [Step(To.TESTED, parent)]
        case ast.BinOp() | ast.UnaryOp():
            return [Step(To.OPERAND, parent)]
        case ast.IfExp(test) | ast.Assert(test) if test is node:
            return [Step(To.TESTED, parent)]
        case ast.BoolOp(_, values) if values[-1] is not node:
            return [Step(To.TESTED, parent), Step(To.SAME, parent)]
        case ast.BoolOp() | ast.IfExp() | ast.Await():
            return [Step(To.SAME, parent)]
        case ast.AnnAssign(target, _, value) if value is node:
            return [Step(To.ASSIGNED, target)]
        case ast.NamedExpr(target):
            return [Step(To.ASSIGNED, target), Step(To.SAME, parent)]
        case ast.AugAssign(target, _, value) if value is node:
            return [Step(To.ADDED, target)]
        case ast.arguments():
            return [Step(To.ASSIGNED, parameter_with_default(parent, node))]
        case ast.For(target, looped) | ast.comprehension(target, looped) if looped is node:
            return [Step(To.LOOPED, target)]
        case ast.comprehension():
            return [Step(To.TESTED, parent)]
        case ast.withitem(_, target):
            return [Step(To.ENTERED, target)]
        case ast.Starred():
            return [Step(To.UNPACKED, module.parents[parent], "*")]
        case ast.Return():
            return [Step(To.RETURNED, module.scopes.function(parent))]
        case ast.Lambda():
            return [Step(To.RETURNED, parent)]
        case ast.Expr():
            return [Step(To.DROPPED, parent)]
    return [Step(To.CALLED if node in getattr(parent, "decorator_list", ()) else To.UNKNOWN, parent)]


def _in_call(module: Module, node: ast.AST, parent: ast.Call | ast.keyword) -> Step:
    if type(parent) is ast.Call and parent.func is node:
        return Step(To.CALLED, parent)
    if passed := passed_to(module, node):
        return Step(To.ARGUMENT, *passed)
    if type(parent) is ast.keyword and type(call := module.parents[parent]) is ast.Call:
        return Step(To.UNPACKED, call, "**")
    return Step(To.UNKNOWN, parent)  # after `*args`, or among a class's keywords


def outermost_part(module: Module, node: ast.expr) -> ast.expr:
    """The longest chain of subscripts and attributes that is read from a node: `a["b"].c` for its `a`."""
    while (step := steps(module, node)[0]).to in (To.ITEM, To.ATTRIBUTE):
        node = step.node
    return node


def root_of(node: ast.expr) -> ast.expr:
    """The start of a chain of subscripts and attributes: `a` for `a["b"].c`."""
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node
