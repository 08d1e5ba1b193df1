"""Follows what a test reads from a clock or from captured output, to see whether moved work could show."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from enum import Enum, auto

from dagfix_codemods.analysis.index.calls import callee, last_name
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.suite_flow import next_holders, reads_of_target
from dagfix_codemods.analysis.values.steps import At, Step, To, trace

_EQUALITY = (ast.Eq, ast.NotEq, ast.Is, ast.IsNot, ast.In, ast.NotIn)
#: These make a label of a time.
_LABELS = ("strftime", "isoformat", "format", "date", "year", "month", "day")
_TAKE_DIFFERENCE = ("diff", "__sub__", "closest", "is_past", "is_future")
_COMPARE_ORDER = ("assertLess", "assertGreater", "assertAlmost", "approx")
_SET_UP_CAPTURE = ("at_level", "set_level", "clear", "disabled")
_ONLY_START = ("readouterr", "assertLogs")
#: With more output, each of these gives all that it gave before.
_GROWING_PARTS = ("text", "records", "messages", "record_tuples", "output", "out", "err")
_GROWING_METHODS = ("readouterr", "get_records", "lower", "upper", "splitlines", "getvalue")


class Time(Enum):
    """A read of the clock, or the difference of two."""

    MOMENT = auto()
    SPAN = auto()


def measures_time(module: Module, clock: ast.Call) -> bool:
    """Whether a read of the clock may be set against another time, and is not only used as a date."""
    return any(trace([At(module, clock, None)], _follow_time))


def _follow_time(at: At[None], step: Step) -> Iterable[At[None] | bool]:
    module = at.module
    holders: list[Site] | None
    match step:
        case Step(To.TESTED, ast.Compare(_, operators)):
            return [not isinstance(each, _EQUALITY) for each in operators]
        case Step(To.TESTED | To.KEY) | Step(To.OPERAND, ast.JoinedStr()) | Step(To.CONTAINER, ast.Dict()):
            return []
        case Step(To.OPERAND, ast.BinOp(_, ast.Sub(), right)) if not _is_span(module, right):
            return [True]
        case Step(To.ATTRIBUTE | To.METHOD, part, name):
            return [] if name in _LABELS else [name in _TAKE_DIFFERENCE or at.on(part)]
        case Step(To.OPERAND | To.CONTAINER | To.ITEM | To.UNPACKED, result):
            return [at.on(result)]
        case Step(To.ARGUMENT, ast.Call(func) as call):
            if last_name(func).startswith((*_COMPARE_ORDER, *_TAKE_DIFFERENCE)):
                return [True]
            if (target := callee(module, call)) and target.module.project.layout.is_test(target.module.path):
                holders = reads_of_target(target.module, target.function.args, [target.module])
            elif last_name(func) in ("append", "add") and isinstance(func, ast.Attribute):
                holders = reads_of_target(module, func.value, [module])
            else:
                holders = [Site(module, call)] if module.qualified(func).startswith("builtins.") else []
        case Step(To.RETURNED, ast.Lambda()):
            return []
        case _:
            holders = next_holders(module, step, [module])
            if step.to is To.RETURNED and not holders:
                return [True]  # another file takes it
    return [True] if holders is None else [At(*each, None) for each in holders]


def times_given(module: Module, clock: ast.Call) -> set[Time]:
    """What a function returns of a read of the clock, or keeps where its caller can see it."""
    return set(trace([At(module, clock, Time.MOMENT)], _follow_out))


def _follow_out(at: At[Time], step: Step) -> Iterable[At[Time] | Time]:
    module = at.module
    match step:
        case Step(To.OPERAND, ast.BinOp(_, ast.Sub(), right) as result) if not _is_span(module, right):
            return [At(module, result, Time.SPAN)]
        case Step(To.ATTRIBUTE | To.METHOD, part, name):
            return (
                []
                if name in _LABELS
                else [At(module, part, Time.SPAN if name in _TAKE_DIFFERENCE else at.held)]
            )
        case Step(To.ARGUMENT, ast.Call(func) as call):
            if last_name(func) in ("append", "add"):
                return [at.held]
            return [at.on(call)] if module.qualified(func).startswith("builtins.") else []
        case Step(To.OPERAND | To.CONTAINER | To.ITEM | To.SAME, result) | Step(
            To.TESTED, ast.Compare() as result
        ):
            return [at.on(result)] if at.held is Time.SPAN or step.to is not To.TESTED else []
        case Step(To.ASSIGNED | To.ADDED, target):
            reads = [At(*each, at.held) for each in reads_of_target(module, target, [module])]
            return reads if isinstance(target, ast.Name) else [*reads, at.held]
    return [at.held] if step.to in (To.RETURNED, To.UNKNOWN) else []


def _is_span(module: Module, node: ast.expr) -> bool:
    """Whether source shows that an operand is a length of time, and no other moment."""
    home, value = module.value_of(node) or (module, node)
    if isinstance(value, ast.Call):
        return home.qualified(value.func).lower().endswith(("delta", "duration", "offset"))
    return not any(isinstance(each, (ast.Name, ast.Attribute)) for each in walk(value))


def reads_all_output(module: Module, capture: ast.expr) -> bool:
    """Whether a test may do more with captured output than require that something is in it."""
    return any(trace([At(module, capture, None)], _follow_output))


def _follow_output(at: At[None], step: Step) -> Iterable[At[None] | bool]:
    module, node = at.site
    match step:
        case Step(To.METHOD, _, name) if name in _SET_UP_CAPTURE:
            return []
        case Step(To.ATTRIBUTE | To.METHOD, part, name) if name in (*_GROWING_PARTS, *_GROWING_METHODS):
            return [at.on(part)]
        case Step(To.TESTED, ast.Compare(_, [ast.In()], [right]) as test) if right is node:
            return [not _is_required(module, test)]
        case Step(To.TESTED, ast.Assert()) | Step(To.UNKNOWN, ast.Assert()):
            return []
        case Step(To.ARGUMENT, ast.Call(func) as call, position):
            if module.qualified(func) == "builtins.any":
                return [not _is_required(module, call)]
            if last_name(func) == "join" or module.qualified(func) in ("builtins.list", "builtins.str"):
                return [at.on(call)]
            return [(last_name(func), position) not in (("assertIn", 1), ("assertTrue", 0))]
        case Step(To.LOOPED, target) if isinstance(loop := module.parents[target], ast.comprehension):
            return [at.on(module.parents[loop])]
        case Step(To.ASSIGNED, ast.Name() | ast.Tuple()) | Step(To.ENTERED, ast.Name()):
            return [At(*each, None) for each in next_holders(module, step, [module]) or ()]
        case Step(To.DROPPED | To.ENTERED) if last_name(getattr(node, "func", node)) in _ONLY_START:
            return []
    return [True]


def _is_required(module: Module, test: ast.expr) -> bool:
    """Whether a test can only gain if a condition turns true."""
    while isinstance(user := module.parents[test], ast.BoolOp):
        test = user
    return isinstance(user, ast.Assert) or last_name(getattr(user, "func", user)) == "assertTrue"
