"""The tasks that may swallow an error of the function that they run, though no handler is on its call path.

Those are a sensor with an option such as `silent_fail`, an operator of the project's that holds a handler,
and an operator of a package that dagfix does not know.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.airflow.names import is_callback_argument
from dagfix_codemods.analysis.dags.task_options import sensor_around, switching_on
from dagfix_codemods.analysis.effects.execution import functions_reached, run_by_body
from dagfix_codemods.analysis.index.calls import (
    class_called,
    enclosing_class,
    is_super_call,
    lineage,
    methods_of,
    operator_name,
    passed_to,
)
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.timing.callers import CONSTRUCTORS
from dagfix_codemods.analysis.timing.class_users import relatives
from dagfix_codemods.analysis.timing.error_handlers import handler_around, handler_in_decorator
from dagfix_codemods.analysis.uses.receivers import strings
from dagfix_codemods.analysis.values.kinds import call_does
from dagfix_codemods.analysis.values.steps import Step, To, steps
from dagfix_codemods.libraries.calls import Effect

_SWALLOWS = ("silent_fail", "never_fail")
#: From 2.7.1 until this version, `soft_fail` too turned any error of a poke into a skip.
_SOFT_FAIL_RAISES = (2, 10)


def swallowing_task(function: Site, given: Site) -> Site | None:
    """What may swallow an error of a function that is `given` to Airflow, as `callers` finds it."""
    if (sensor := sensor_around(function, given)) and (
        option := next(_swallowing_options(sensor, function), None)
    ):
        return option
    module, node = given
    call, keyword = passed_to(module, node) or (None, None)
    if call is None or is_callback_argument(str(keyword)):
        return None
    if is_super_call(getattr(call.func, "value", call)) and (owner := enclosing_class(module, call)):
        classes, outside = relatives(module, owner)
    elif not (name := operator_name(module, call)):
        return None
    elif (own := module.defined_as(class_called(call))) and isinstance(own.node, ast.ClassDef):
        classes, outside = lineage(*own)
    else:
        classes, outside = [], [name]
    if not all(base.startswith(("airflow.", "typing.")) for base in outside):
        return Site(module, call)
    return next(filter(None, (_handler_in_class(*each) for each in classes)), None)


def is_given_as_callback(given: Site) -> bool:
    """Whether a function is `given` to Airflow as a callback, whose errors Airflow only logs."""
    match steps(*given)[0]:
        case (
            Step(To.ARGUMENT, _, str(name))
            | Step(To.CONTAINER, _, _, ast.Constant(str(name)))
            | Step(To.ASSIGNED, ast.Attribute(_, name) | ast.Subscript(_, ast.Constant(str(name))))
        ):
            return name.endswith("_callback") and is_callback_argument(name)
    return False


def _swallowing_options(sensor: Site, function: Site) -> Iterator[Site]:
    project = sensor.module.project
    is_old = any((major, minor or 0) < _SOFT_FAIL_RAISES for major, minor in project.settings.airflow)
    for name in (*_SWALLOWS, "soft_fail") if is_old or _may_resume(function) else _SWALLOWS:
        yield from switching_on(sensor, name)


def _may_resume(function: Site) -> bool:
    """Whether a method may run after a deferral, where `soft_fail` skips for a missing connection too."""
    name = getattr(function.node, "name", "")
    return enclosing_class(*function) is not None and (
        name == "execute_complete" or name in strings(function.module)
    )


@remembered
def _handler_in_class(module: Module, owner: ast.ClassDef) -> Site | None:
    """A handler in an operator's methods or their helpers, round a call that may lead to its callable."""
    methods = [each for each in methods_of([Site(module, owner)]) if each.node.name not in CONSTRUCTORS]
    helpers = functions_reached(Site(module, line) for each in methods for line in each.node.body)
    for home, function in (*methods, *helpers):
        if isinstance(function, Def) and (decorator := handler_in_decorator(home, function)):
            return decorator
        for _, call in run_by_body(home, function).calls:
            does = call_does(home, call)
            if (does is None or does.effect is Effect.WRITES) and (handler := handler_around(home, call)):
                return Site(home, handler)
    return None
