"""By default a task runs only if every upstream task succeeded, and a branch skips some of them."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.analysis.dags.branches import node_id, skipped_joins
from dagfix_codemods.analysis.dags.dags import shown_id
from dagfix_codemods.analysis.dags.tasks import Task
from dagfix_codemods.analysis.index.project import Module
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.edits import Edit, Replace
from dagfix_codemods.fixes.add_argument import quoted, with_argument
from dagfix_codemods.model import Finding, Fix
from dagfix_codemods.rules.rule import Rule

NAME = "skipped-join"


def check(module: Module) -> Iterator[Finding]:
    text = module.source.text
    for join, branch, skipped in skipped_joins(module) if "Branch" in text or ".branch" in text else ():
        name = node_id(module, join.call)
        message = (
            f"{_named(name, 'this task')} is skipped whenever "
            f"{_named(node_id(module, branch.call), 'the branch')} skips {_named(skipped, 'one of its arms')}"
        )
        rule = "none_failed_min_one_success" if module.settings.at_least(2, 2) else "none_failed_or_skipped"
        fix = Fix(f"Set its trigger rule to `{rule}`", (_edit(join, quoted(module, rule)),), unsafe=True)
        yield module.finding(NAME, join.call.func, shown_id(name), message, fix)


def _named(task_id: str, otherwise: str) -> str:
    return f"`{shown_id(task_id)}`" if task_id.strip(UNKNOWN) else otherwise


def _edit(task: Task, value: str) -> Edit:
    module = task.module
    if task.function is None or task.override:
        return with_argument(module, task.override or task.call, "trigger_rule", value)
    owner, function = task.function
    if task.decorator and owner is module and len(uses(owner, owner.scopes.symbol_of[function]).reads) == 1:
        return with_argument(module, task.decorator, "trigger_rule", value)
    # Other tasks are made from the same function, and keep their rule.
    name: ast.expr = task.call
    while module.defined_as(name) is None:
        name = name.func if isinstance(name, ast.Call) else getattr(name, "value", name)
    return Replace(
        module.path, module.source.span(name), f"{module.source.text_of(name)}.override(trigger_rule={value})"
    )


RULE = Rule(
    NAME,
    "A task that joins the arms of a branch is skipped along with one of them",
    check,
    is_unsafe=True,
    judges_behaviour=True,
)
