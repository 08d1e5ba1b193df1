"""Follows tasks through a test, which may see a field unless each use is known to look at structure only."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from functools import partial

from dagfix_codemods.airflow.context import STRUCTURE_ATTRIBUTES, TASK_FINDERS, TASK_LISTERS
from dagfix_codemods.analysis.index.calls import callee, last_name, operator_name, parameter, task_kind_of
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.timing.call_frames import possible_texts
from dagfix_codemods.analysis.uses.project_tests import ProjectTest
from dagfix_codemods.analysis.uses.receivers import attribute_reads, unresolved_attributes
from dagfix_codemods.analysis.uses.suite_flow import next_holders, reads_of_target
from dagfix_codemods.analysis.uses.temporary_patches import patch_targets
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.analysis.values.steps import At, Step, To, trace
from dagfix_codemods.libraries.calls import MUTATORS

#: These learn a task's class or id, and no more.
_SEE_NO_FIELD = (
    *(f"builtins.{name}." for name in ("len", "bool", "isinstance", "type", "id", "hasattr", "callable")),
    *(f"builtins.{name}." for name in ("str", "repr", "print", "any", "all", "sum", "int")),
    *("re.", "logging.", "pytest.fail.", "pytest.skip.", "airflow.TaskInstance."),
)
#: These give the same tasks in another container.
_REGROUP = (
    *(f"builtins.{name}." for name in ("list", "tuple", "set", "frozenset", "dict", "iter", "next", "zip")),
    *(f"builtins.{name}." for name in ("sorted", "reversed", "enumerate", "filter", "min", "max")),
    *("itertools.", "collections."),
)
#: A test that reads one of these is judged by the field that becomes a template.
_FIELDS_BY_NAME = ("op_args", "op_kwargs", "templates_dict", "template_fields")
_OF_CONTAINERS = frozenset({*dir(dict), *dir(list), *dir(set), *dir(str)}) - {"format", "format_map"}


def use_beyond_structure(test: ProjectTest, module: Module) -> Site | None:
    """Where a test does something with one of a module's tasks that may show any of its fields."""
    starts = [*test.select(_task_sources), *_named_tasks(test, module)]
    return next(trace([At(*each, None) for each in starts], partial(_advance, test, module)), None)


@remembered
def _task_sources(module: Module) -> list[ast.expr]:
    reads = (read for name in (*TASK_FINDERS, *TASK_LISTERS) for read in attribute_reads(module, name))
    return [read for read in reads if not isinstance(read, ast.Constant)]


def _named_tasks(test: ProjectTest, module: Module) -> Iterable[Site]:
    """A test's reads of the names that a module gives its tasks."""
    for name, symbol in module.scopes.top.symbols.items():
        made = module.assigned_to(symbol.bindings[0])
        while isinstance(made, ast.Call) and last_name(made.func).startswith("expand"):
            made = getattr(made.func, "value", None)
        if isinstance(made, ast.Call) and (operator_name(module, made) or _calls_task(module, made)):
            yield from (read for read in uses(module, symbol).reads if read.module in test.modules)
            yield from test.select(partial(_attributes_named, name))


def _calls_task(module: Module, call: ast.Call) -> bool:
    own = module.defined_as(call.func)
    return bool(own and task_kind_of(*own))


def _attributes_named(name: str, module: Module) -> list[ast.expr]:
    return [*unresolved_attributes(module, name)]


@remembered
def _arguments_given(module: Module) -> set[str]:
    """The keywords that a module and its helpers pass. A test that reads one sees that argument alone."""
    project = module.project
    near = project.live_modules([module.path, *sorted(project.imports.dependents(module.path))])
    return {each.arg for home in near for call in home.scopes.calls for each in call.keywords if each.arg}


def _advance(test: ProjectTest, made_in: Module, at: At[None], step: Step) -> Iterable[At[None] | Site]:
    """Takes one step with a task, a container of tasks, or a method that finds them."""
    module = at.module
    holders: list[Site] | None
    match step:
        case Step(To.TESTED | To.KEY | To.OVERWRITTEN) | Step(To.UNKNOWN, ast.Assert()):
            return []
        case Step(To.ATTRIBUTE, _, str(name)):
            return [] if _is_known_attribute(made_in, name) else [at.site]
        case Step(To.METHOD, call, name):  # another method is judged by its name, whatever it is called on
            return [at.on(call)] if name in _OF_CONTAINERS else []
        case Step(To.ARGUMENT | To.UNPACKED, ast.Call()):
            holders = _given_to_call(test, made_in, module, step)
        case Step(To.CALLED | To.ITEM | To.CONTAINER | To.UNPACKED | To.OPERAND, ast.expr() as result):
            return [] if isinstance(result, ast.JoinedStr) else [at.on(result)]
        case Step(To.ADDED, target):
            holders = reads_of_target(module, target, test.modules)
        case _:
            holders = next_holders(module, step, test.modules)
    return [at.site] if holders is None else [At(*each, None) for each in holders]


def _is_known_attribute(made_in: Module, name: str) -> bool:
    is_listed = name in STRUCTURE_ATTRIBUTES or name in (*TASK_FINDERS, *TASK_LISTERS)
    return is_listed or name in _arguments_given(made_in) or name in _FIELDS_BY_NAME


def _given_to_call(test: ProjectTest, made_in: Module, module: Module, step: Step) -> list[Site] | None:
    """What holds a task once it is passed to a call. None if the call may read its fields."""
    call, name = step.node, module.qualified(step.node.func)
    if name == "builtins.getattr" and step.name == 0:
        asked = possible_texts(module, call.args[1])
        return [] if all(_is_known_attribute(made_in, each) for each in asked) else None
    if target := callee(module, call):
        taking = parameter(target, step.name) if step.to is To.ARGUMENT and step.name is not None else None
        return reads_of_target(target.module, taking or target.function.args, test.modules)
    method = "" if name or not isinstance(call.func, ast.Attribute) else call.func.attr
    if f"{name}.".startswith(_SEE_NO_FIELD) or method.startswith(("assert", "subTest", "fail")):
        return []
    if f"{name}.".startswith(_REGROUP) or name == "pytest.param":
        keys = [each.value.args for each in call.keywords if isinstance(each.value, ast.Lambda)]
        keys += (each.args for each in call.args if isinstance(each, ast.Lambda))
        return [Site(module, call), *(read for key in keys for read in reads_of_target(module, key, []))]
    if name == "pytest.mark.parametrize" and isinstance(function := module.parents[call], ast.FunctionDef):
        return reads_of_target(module, function.args, test.modules)
    if method in MUTATORS:
        return reads_of_target(module, call.func.value, test.modules)
    if method in _OF_CONTAINERS:
        return [Site(module, call)]
    return [] if call in patch_targets(module) else None
