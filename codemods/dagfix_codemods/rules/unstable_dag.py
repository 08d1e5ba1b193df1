"""A value that differs between parses gives another DAG each time, and on Airflow 3 a new version."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.analysis.dags.landings import EDGES, Landing, Path, uses_of
from dagfix_codemods.analysis.dags.random_values import random_calls, random_results
from dagfix_codemods.analysis.dags.unordered import Order, is_set, order_of, unordered_collections
from dagfix_codemods.analysis.index.project import Module
from dagfix_codemods.analysis.timing.when import MAYBE_PARSE, is_task_body, when
from dagfix_codemods.analysis.values.evaluate import Value
from dagfix_codemods.analysis.values.steps import At
from dagfix_codemods.causes import Cause
from dagfix_codemods.model import Finding, Refusal
from dagfix_codemods.rules.rule import Rule

NAME = "unstable-dag"
_IDS = ("dag_id", "task_id", "group_id", EDGES)


def check(module: Module) -> Iterator[Finding]:
    for call in random_calls(module):
        if not when(module, call) & MAYBE_PARSE:
            continue
        landings = uses_of(At(module, each, Path()) for each in random_results(module, call)).landings
        if landings:
            code = ast.unparse(call.func)
            message = (
                f"`{code}()` differs from one parse to the next, and decides {_named(module, landings[0])}"
            )
            yield module.finding(NAME, call, code, message, _advice(module, call, landings))
    for collection in unordered_collections(module):
        if is_task_body(module, collection) or not when(module, collection) & MAYBE_PARSE:
            continue
        order = order_of(module, collection)
        landings = [landing for each in order.landings.values() for landing in each]
        if landings:
            yield from _unordered(module, collection, order, landings[0])


def _unordered(module: Module, collection: ast.expr, order: Order, landing: Landing) -> Iterator[Finding]:
    from dagfix_codemods.analysis.dags.item_types import has_one_order
    from dagfix_codemods.fixes.sort_items import sort_items

    if not is_set(module, collection):
        what = "a folder is listed in no fixed order"
    elif all(has_one_order(Value(*origin)) for origin in order.landings):
        return
    else:
        what = "a set has another order in each process"
    message = f"{what}, and this one's decides {_named(module, landing)}"
    yield module.finding(NAME, collection, landing.argument, message, sort_items(module, collection, order))


def _named(module: Module, landing: Landing) -> str:
    what = {EDGES: "which task follows which", "": "an argument"}.get(
        landing.argument, f"`{landing.argument}`"
    )
    return what if landing.call.module is module else f"{what} in {landing.call.module.path}"


def _advice(module: Module, call: ast.Call, landings: list[Landing]) -> Refusal:
    name = module.qualified(call.func)
    if name == "builtins.hash":
        step = "use a hash that stays the same, such as `zlib.crc32(text.encode())`"
    elif any(each.argument in _IDS or each.call.node in (dag.node for dag in each.dags) for each in landings):
        step = "write a value that stays the same, or compute one from the DAG's id"
    elif name.startswith(("random.", "numpy.")):
        step = "draw it inside the task, or in a template such as `{{ range(1, 900) | random }}`"
    else:
        step = "use `{{ run_id }}`, which all tasks of a run share, or make the value in a task"
    return Refusal(Cause.NO_FIX, "each task parses the file again, so each gets another value", step)


RULE = Rule(
    NAME,
    "A random value, or the order of a set or a folder, reaches a DAG or a task",
    check,
    judges_behaviour=True,
)
