"""The values that source may give a task's option, such as `execution_timeout`, and the sensors that poke."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.airflow.names import is_callback_argument
from dagfix_codemods.analysis.index.calls import (
    defaults,
    enclosing_class,
    is_super_call,
    operator_name,
    passed_to,
    task_kind,
    task_kind_of,
)
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.timing.class_users import relatives
from dagfix_codemods.analysis.values.evaluate import Value, constant, known_text


@remembered
def option_values(module: Module, wanted: str) -> list[ast.expr]:
    """What a file gives for a keyword, an attribute or a constructor's parameter, or under such a key."""

    def named() -> Iterator[tuple[object, ast.expr | None]]:
        scopes = module.scopes
        for call in scopes.calls:
            yield from ((each.arg, each.value) for each in call.keywords)
            if getattr(call.func, "attr", "") == "setdefault" and call.args[1:]:
                yield known_text(module, call.args[0]), call.args[1]
        for each in scopes.nodes[ast.Dict]:
            yield from zip((getattr(key, "value", None) for key in each.keys), each.values, strict=True)
        yield from ((wanted, module.assigned_to(each)) for each in scopes.attributes.get(wanted, ()))
        for node in module.parents:
            if type(node) is ast.Subscript and type(node.ctx) is ast.Store:
                yield getattr(node.slice, "value", None), module.assigned_to(node)
            elif type(node) is ast.FunctionDef and node.name == "__init__":
                yield from ((each.arg, value) for each, value in defaults(node.args).items())

    return [value for name, value in named() if name == wanted and value]


def switching_on(task: Site, flag: str) -> Iterator[Site]:
    """Each value that may turn a flag on for a task: its own, any default, or one that is set later."""
    project = task.module.project
    near = (path for path in project.containing(flag) if project.imports.meet(path, task.module.path))
    for module in project.live_modules(near):
        for value in option_values(module, flag):
            if constant(Value(module, value)) is not False and _may_apply(Site(module, value), task):
                yield Site(module, value)


def _may_apply(option: Site, task: Site) -> bool:
    """Whether an option may be this task's. One that goes straight to another of Airflow's is not."""
    call, _ = passed_to(*option) or (None, None)
    if call is None or not option.module.qualified(call.func).startswith("airflow."):
        return True
    return call is task.node or call in getattr(task.node, "decorator_list", ())


def sensor_around(function: Site, given: Site) -> Site | None:
    """The call, class or decorated function of the sensor whose poke runs a function `given` to Airflow."""
    module, node = given
    if isinstance(node, Def):
        return given if task_kind_of(module, node) == "sensor" else None
    if isinstance(node, ast.ClassDef):
        return given if getattr(function.node, "name", "") != "execute" and _is_sensor(module, node) else None
    call, keyword = passed_to(module, node) or (None, None)
    if call is None or is_callback_argument(str(keyword)):
        return None
    if is_super_call(getattr(call.func, "value", call)) and (owner := enclosing_class(module, call)):
        return Site(module, owner) if _is_sensor(module, owner) else None
    if task_kind(module, call.func) == "sensor":
        return Site(module, call.func if isinstance(call.func, ast.Call) else call)
    return Site(module, call) if "Sensor" in (operator_name(module, call) or "") else None


def _is_sensor(module: Module, owner: ast.ClassDef) -> bool:
    return any("Sensor" in base for base in relatives(module, owner).outside)
