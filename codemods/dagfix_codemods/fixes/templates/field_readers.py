"""Code that reads a field from a task object, where it may see a template and not its value."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from functools import partial

from dagfix_codemods.airflow.context import TASK_FINDERS, WORK_METHODS
from dagfix_codemods.analysis.dags.observers import may_see_tasks
from dagfix_codemods.analysis.effects.value_flow import carry, reads_of_attribute, reads_within
from dagfix_codemods.analysis.index.calls import callee, is_self, operator_name
from dagfix_codemods.analysis.index.project import Module, Project, Site
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.uses.jinja_reads import templates_reading
from dagfix_codemods.analysis.uses.project_tests import ProjectTest, tests_reaching
from dagfix_codemods.analysis.uses.receivers import (
    attribute_reads,
    files_reading,
    reads_computed_names,
)
from dagfix_codemods.analysis.values.containers import Keys
from dagfix_codemods.analysis.values.kinds import call_does, is_immutable
from dagfix_codemods.analysis.values.steps import At, Step, To, root_of, trace
from dagfix_codemods.fixes.templates.task_tests import any_field_reader
from dagfix_codemods.fixes.templates.task_uses import ON_STRUCTURE, may_show_fields, use_of_found_task
from dagfix_codemods.libraries.calls import Effect

_GIVE_THE_TASK = ("expand", "expand_kwargs", "as_setup", "as_teardown", "override", "partial")


def direct_reader(construction: Site, names: set[str]) -> Site | None:
    """Follows a new task to a use of one of these attributes, or to one that may read any of them."""

    def advance(at: At[Keys], step: Step) -> Iterable[At[Keys] | Site]:
        module, user = at.module, Site(at.module, at.module.parents[at.node])
        match step:
            case Step(To.METHOD, call, str(name)) if not at.held and name not in names:
                if name in _GIVE_THE_TASK:
                    return [at.on(call)]
                return [] if name in ON_STRUCTURE else [user]
            case Step(To.ATTRIBUTE | To.METHOD | To.OVERWRITTEN, _, str(name)) if not at.held:
                is_read = name in names or name in WORK_METHODS or name in ("__dict__", "partial_kwargs")
                return [user] if is_read else []
            case Step(To.OPERAND, ast.BinOp(_, ast.RShift() | ast.LShift(), right)):
                return [at.on(step.node)] if right is at.node else []
            case Step(To.ASSIGNED, ast.Attribute(_, name)):
                return [At(*read, at.held) for read in reads_of_attribute(module, name)]
        if (carried := carry(at, step)) is not None:
            return carried
        is_given = step.to in (To.ARGUMENT, To.UNPACKED) and isinstance(step.node, ast.Call)
        if is_given and not callee(module, step.node):
            does = call_does(module, step.node)
            may_read = does and does.effect not in (Effect.DECLARES, Effect.LOGS) and not does.changes
            if does is None or does.is_guess or (may_read and may_show_fields(module, step)):
                return [Site(module, step.node.func)]
            return (
                []
                if does.effect is not Effect.PURE or is_immutable(module, step.node)
                else [at.on(step.node)]
            )
        holders = _next_holders(module, step)
        return [user] if holders is None else [At(*each, ()) for each in holders]

    start: At[Keys] = At(*construction, ())
    return next(trace([start], advance), None)


def _next_holders(module: Module, step: Step) -> list[Site] | None:
    """What may give a task after a step that `carry` cannot follow exactly. None if it is out of sight."""
    match step:
        case Step(To.TESTED | To.KEY):
            return []
        case Step(To.CALLED, ast.FunctionDef() as decorated):  # each call of a `@task` function makes a task
            return reads_within(module, decorated)
        case Step(To.CALLED, call):
            return [Site(module, call)]
        case Step(To.RETURNED) | Step(To.UNKNOWN, ast.Yield() | ast.YieldFrom()):
            function = step.node if step.to is To.RETURNED else module.scopes.function(step.node)
            found = callers(module, function) if function else []
            return [site for role, site in found if role is Role.CALL]
        case Step(To.ASSIGNED | To.LOOPED | To.ADDED, target):
            return reads_within(module, root_of(target))
        case Step(To.ARGUMENT | To.UNPACKED, ast.Call() as call) if taker := callee(module, call):
            parameters = (each for each in walk(taker.function.args) if isinstance(each, ast.arg))
            return [read for each in parameters for read in reads_within(taker.module, each) or ()]
        case Step(To.ITEM | To.METHOD | To.CONTAINER | To.OPERAND | To.UNPACKED, ast.expr() as result):
            return [] if is_immutable(module, result) else [Site(module, result)]
    return None


def other_reader(module: Module, field: str) -> str | None:
    """A file that reads the field from some task, which may be one that this module makes."""
    project = module.project
    for path in files_reading(project, field):
        related = may_see_tasks(project, path, module.path)
        if related and project.fact(("reads field", path, field), partial(_reads, project, path, field)):
            return path
    if user := use_of_found_task(module):
        return user.module.path
    for path in templates_reading(project, field):
        if not path.endswith(".py") or may_see_tasks(project, path, module.path):
            return path
    tests = tests_reaching(
        project, module.path, field, "template_fields", "getattr(", "Serializ", *WORK_METHODS
    )
    return next((test.path for test in tests if _test_reads(test, field)), None) or any_field_reader(module)


def _reads(project: Project, path: str, field: str) -> bool:
    module = project.module_or_none(path)
    return bool(module and _reads_of_any_task(module, field))


def _reads_of_any_task(module: Module, field: str) -> list[ast.expr]:
    """A file's reads of a field from any task, but for an operator's own and `direct_reader`'s."""
    return [read for read in attribute_reads(module, field) if not _is_accounted_for(module, read)]


def _is_accounted_for(module: Module, read: ast.expr) -> bool:
    if not isinstance(read, ast.Attribute):
        return False
    owner, made = module.value_of(read.value) or (module, read.value)
    return is_self(module, read.value) or bool(isinstance(made, ast.Call) and operator_name(owner, made))


def _test_reads(test: ProjectTest, field: str) -> bool:
    def reads(*names: str) -> bool:
        return any(test.select(partial(_reads_of_any_task, field=name)) for name in names)

    walks_fields = reads("template_fields") and any(map(reads_computed_names, test.modules))
    return (
        reads(field)
        or walks_fields
        or test.keeps_serialized_dags
        or (reads(*WORK_METHODS) and reads(*TASK_FINDERS))
    )
