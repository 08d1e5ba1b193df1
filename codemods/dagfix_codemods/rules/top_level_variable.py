"""A `Variable.get` outside a task asks the secrets backend or the database on every parse."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.analysis.effects.lookups import Lookup
from dagfix_codemods.analysis.effects.parse_work import parse_time_work
from dagfix_codemods.analysis.index.project import Module
from dagfix_codemods.fixes.cached_property import constructor_assignment, make_property
from dagfix_codemods.fixes.move.defer import Deferral
from dagfix_codemods.fixes.move.hazards import VARIABLE_RULE
from dagfix_codemods.fixes.relocate import as_fix, leaves_with_callers, move_to_tasks, relocate_lookup
from dagfix_codemods.fixes.templates.helper_copy import call_helper_copy, callers_take_helper_copy
from dagfix_codemods.model import LOOKUP_COST, Finding, Fix, Refusal
from dagfix_codemods.rules.rule import Rule


def check(module: Module) -> Iterator[Finding]:
    for call, found, through in parse_time_work(module):
        if not isinstance(found, Lookup) or found.is_connection:
            continue
        remedy = _remedy_at_call(module, call) if through else _remedy(module, call)
        if not isinstance(remedy, Fix) and (assignment := constructor_assignment(module, call)):
            made = make_property(module, assignment)
            remedy = made if isinstance(made, Fix) else remedy
        message = f"{found.title} is fetched on every parse" + (f", by `{through.name}`" if through else "")
        if remedy:
            yield module.finding(VARIABLE_RULE, call, found.label, message, remedy)


def _remedy(module: Module, call: ast.Call) -> Fix | Refusal | None:
    remedy = relocate_lookup(module, call)
    solved_above = isinstance(remedy, Refusal) and (
        leaves_with_callers(module, call, across_modules=True) or callers_take_helper_copy(module, call)
    )
    return None if solved_above else remedy


def _remedy_at_call(module: Module, call: ast.Call) -> Fix | None:
    """The fix at a call of a function that makes a look-up.

    With no fix here, the look-up is reported where it is written.
    """
    move = move_to_tasks(module, call, True)
    return as_fix(module, call, move) if isinstance(move, Deferral) else call_helper_copy(module, call)


RULE = Rule(
    VARIABLE_RULE,
    "A Variable is fetched while DAG files are parsed",
    check,
    cost=LOOKUP_COST,
    adds_calls=True,
    subjects=parse_time_work,
)
