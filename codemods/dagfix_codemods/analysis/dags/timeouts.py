"""The timeouts of tasks and sensors that are so short that work moved into a task may use them up."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator

from dagfix_codemods.analysis.dags.task_options import option_values
from dagfix_codemods.analysis.index.calls import last_name, operator_name, passed_to, task_kind
from dagfix_codemods.analysis.index.project import Module, Site, mentions
from dagfix_codemods.analysis.timing.call_paths import call_paths
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.values.evaluate import Value, constant, resolve
from dagfix_codemods.regex import regex

#: How many times its usual time a piece of work may take, on a busy worker with a cold disk.
_SLOWDOWN = 20
_SECONDS = {"days": 86400, "seconds": 1, "microseconds": 1e-6, "milliseconds": 1e-3}
_SECONDS |= {"minutes": 60, "hours": 3600, "weeks": 604800}
_TIMEOUT = "execution_timeout"
_SENSOR_TIMEOUT = regex(r"""timeout(?<!_timeout)["']?\s*[:=]""")
_LONG_TIMEOUT = regex(rf"""{_TIMEOUT}["']?\s*[:=]\s*[\w.]+\((?:hours=[1-9]|days=[1-9]|minutes=[1-9]\d)""")


def short_timeout(module: Module, milliseconds: float, homes: list[Site]) -> Site | None:
    """A timeout that leaves too little room for work that usually takes this long, and moves to the `homes`.

    That is an `execution_timeout`, or a sensor's `timeout`, which the first poke may use up.
    """

    def is_short(timeout: Site) -> bool:
        return 0 < _seconds(Value(*timeout)) * 1000 < milliseconds * _SLOWDOWN

    limits = (Site(m, node) for m in _near(module, _may_be_short) for node in option_values(m, _TIMEOUT))
    waits = (Site(m, node) for m in _near(module, _may_have_timed_sensor) for node in _sensor_timeouts(m))
    if limit := next(filter(is_short, limits), None):
        return limit
    wait = next(filter(is_short, waits), None)
    return wait if wait and _may_be_poked(homes) else None


def _near(module: Module, is_suspect: Callable[[str], bool]) -> Iterator[Module]:
    project = module.project
    suspects = project.search(is_suspect, is_suspect)
    return project.live_modules(path for path in suspects if project.imports.meet(path, module.path))


def _may_have_timed_sensor(text: str) -> bool:
    return "ensor" in text and _SENSOR_TIMEOUT.search(text) is not None


def _sensor_timeouts(module: Module) -> Iterator[ast.expr]:
    """Each `timeout` that a file gives to a task, to a base class, or in a dict such as `default_args`."""
    for value in option_values(module, "timeout"):
        call, _ = passed_to(module, value) or (None, None)
        is_task = call and (operator_name(module, call) or task_kind(module, call))
        if call is None or is_task or last_name(call.func) in ("override", "__init__", "dict"):
            yield value


def _may_be_poked(homes: list[Site]) -> bool:
    """Whether a sensor may run one of these reads. One at the top level moves to where it is needed."""
    if any(not module.scopes.function(node) for module, node in homes if isinstance(node, ast.expr)):
        return True
    found = (caller for function in call_paths(homes)[0] for caller in callers(*function))
    return any(role is Role.HOOK and mentions(site.module, ("ensor",)) for role, site in found)


def _may_be_short(text: str) -> bool:
    return _TIMEOUT in text and text.count(_TIMEOUT) > len(_LONG_TIMEOUT.findall(text))


def _seconds(value: Value) -> float:
    """The length of a number, or a `timedelta` or a `duration` of literal numbers. 0 for anything else."""
    module, call, frame = resolve(value)
    if not isinstance(call, ast.Call):
        return number if isinstance(number := constant(value), (int, float)) else 0
    given = [*zip(_SECONDS, call.args, strict=False), *((each.arg, each.value) for each in call.keywords)]
    total = 0.0
    for unit, node in given:
        amount = constant(Value(module, node, frame))
        if unit not in _SECONDS or not isinstance(amount, (int, float)):
            return 0
        total += amount * _SECONDS[unit]
    return total
