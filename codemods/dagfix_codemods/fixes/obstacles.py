"""Says, in the user's words, why a use needs a value while the file is parsed."""

from __future__ import annotations

import ast
from enum import StrEnum

from dagfix_codemods.airflow.names import DAG, DAG_DECORATOR
from dagfix_codemods.analysis.dags.operators import operator_of
from dagfix_codemods.analysis.index.calls import (
    callee,
    last_name,
    operator_name,
    parameter,
    passed_to,
    task_kind_of,
)
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.timing.when import When, when
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.causes import Cause
from dagfix_codemods.model import Refusal

_NEAR = 30
_USE_IN_TASK = "do that work inside a task"


class VariableStep(StrEnum):
    """The next steps that offer `dagfix materialize`, and so fit only a Variable."""

    EXPAND = "use .expand() over a task that returns it, or keep it in a file (dagfix materialize)"
    BRANCH = "decide in a task (@task.branch), or keep it in a file (dagfix materialize)"
    WRITE = "write it in the code, or keep it in a file (dagfix materialize)"


def obstacle(site: Site, viewer: Module) -> Refusal:
    module, node = site
    place = site.seen_from(viewer)
    for parent, child in module.scopes.ancestors(node):
        match parent:
            case ast.For(iter=looped) | ast.comprehension(iter=looped) if child is looped:
                step = VariableStep.EXPAND
                return Refusal(Cause.SHAPES_GRAPH, f"{place} loops over it while the file is parsed", step)
            case ast.Assert():
                return Refusal(
                    Cause.USED_WHILE_PARSING, f"{place} checks it while the file is parsed", _USE_IN_TASK
                )
            case ast.If(test=test) | ast.IfExp(test=test) | ast.While(test=test) if child is test:
                step = VariableStep.BRANCH
                return Refusal(Cause.SHAPES_GRAPH, f"{place} tests it while the file is parsed", step)
            case ast.Call(func) if module.qualified(func) in (DAG, DAG_DECORATOR):
                name = getattr(child, "arg", "dag_id") or "**"
                reason = f"{place} passes it to the DAG as `{name}`, which Airflow needs while parsing"
                return Refusal(Cause.DAG_ARGUMENT, reason, VariableStep.WRITE)
            case ast.Call() if (
                getattr(child, "arg", "") == "python_callable" and type(child.value) is not ast.Call
            ):
                reason = f"{place} gives it to a task as its `python_callable`"
                return Refusal(
                    Cause.USED_WHILE_PARSING, reason, "give the task a function that imports and calls it"
                )
            case ast.Call(func) if isinstance(child, ast.keyword) and operator_name(module, parent):
                if (
                    (known := operator_of(module, func))
                    and child.arg
                    and child.arg not in known.template_fields
                ):
                    reason = f"{place} computes `{child.arg}` from it, which {known.name} does not render"
                    return Refusal(Cause.NOT_RENDERED, reason, VariableStep.WRITE)
                reason = f"{place} computes `{child.arg or '**'}` of a task from it while the file is parsed"
                return Refusal(Cause.COMPUTED_ARGUMENT, reason, "compute it inside the task")
            case ast.Call(func) if child is not func and (own := module.defined_as(func)) and _is_task(own):
                reason = f"{place} computes an argument of the task `{own.node.name}` from it while parsing"
                return Refusal(Cause.COMPUTED_ARGUMENT, reason, "compute it inside the task")
            case ast.Call(ast.Attribute(_, "expand" | "expand_kwargs")) if child is not parent.func:
                reason = f"{place} maps a task over it while the file is parsed"
                return Refusal(
                    Cause.COMPUTED_ARGUMENT, reason, "return it from a task, and expand over that task"
                )
            case ast.Assign() | ast.AnnAssign() if isinstance(owner := module.parents[parent], ast.ClassDef):
                reason = (
                    f"{place} makes it an attribute of `{owner.name}`, which is set while the file is parsed"
                )
                return Refusal(Cause.CLASS_DEFINITION, reason, "fetch it in the method that uses it")
            case ast.ClassDef():
                reason = f"{place} uses it to define the class `{parent.name}`"
                return Refusal(
                    Cause.CLASS_DEFINITION, reason, "define the class in a module that only tasks import"
                )
            case ast.Lambda():
                return Refusal(Cause.LAMBDA, f"{place} uses it in a lambda", "turn the lambda into a `def`")
            case ast.arguments():
                reason = f"{place} uses it as a default, which is evaluated while the file is parsed"
                return Refusal(
                    Cause.DEFAULT_VALUE, reason, "default to None, and fill it in inside the function"
                )
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                reason = f"{place} uses it in a decorator or signature of `{parent.name}`"
                return Refusal(Cause.DECORATOR, reason, "define the function inside the task")
            case ast.Expr(ast.Call(func)):
                called = last_name(func) or ast.unparse(func).partition("(")[0]
                reason = f"{place} calls `{called}` for its effect while the file is parsed"
                return Refusal(Cause.DONE_FOR_EFFECT, reason, _USE_IN_TASK)
            case ast.Assign([ast.Subscript(owner) | ast.Attribute(owner)]):
                reason = f"{place} stores it in `{ast.unparse(owner)}` while the file is parsed"
                return Refusal(Cause.STORED_IN_OBJECT, reason, _USE_IN_TASK)
            case ast.stmt():
                break
    return Refusal(Cause.USED_WHILE_PARSING, f"{place} needs it while the file is parsed", _USE_IN_TASK)


def for_other_than_a_variable(refusal: Refusal, next_step: str) -> Refusal:
    """Gives a refusal this next step in place of `materialize`, which keeps only Variables."""
    return refusal._replace(next_step=next_step) if isinstance(refusal.next_step, VariableStep) else refusal


def _is_task(definition: Site) -> bool:
    return isinstance(definition.node, ast.FunctionDef) and task_kind_of(*definition) is not None


def graph_use(start: Site) -> Refusal | None:
    """A place near by where something computed from a value is needed for certain while parsing."""
    todo = [start]
    for site in todo:
        found = obstacle(site, start.module)
        if found.cause in (Cause.SHAPES_GRAPH, Cause.DAG_ARGUMENT, Cause.NOT_RENDERED):
            return found
        if len(todo) < _NEAR:
            todo += (read for read in _next_reads(*site) if read not in todo and When.PARSE in when(*read))
    return None


def _next_reads(module: Module, node: ast.AST) -> list[Site]:
    for parent, child in module.scopes.ancestors(node):
        if (passed := passed_to(module, child)) and (target := callee(module, passed[0])):
            landing = parameter(target, passed[1])
            return (
                uses(target.module, target.module.scopes.symbol_of[landing]).reads[:_NEAR] if landing else []
            )
        if isinstance(parent, ast.stmt):
            symbol = module.scopes.symbol_of.get(
                getattr(parent, "targets", [getattr(parent, "target", parent)])[0]
            )
            return (
                uses(module, symbol).reads[:_NEAR]
                if symbol and isinstance(parent, (ast.Assign, ast.AnnAssign))
                else []
            )
    return []
