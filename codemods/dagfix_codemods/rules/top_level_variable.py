"""A `Variable.get` outside a task asks the secrets backend or the database on every parse."""

from __future__ import annotations

from collections.abc import Iterator

from dagfix_codemods.analysis.lookups import Lookup
from dagfix_codemods.analysis.module import Module
from dagfix_codemods.analysis.work import parse_time_work
from dagfix_codemods.model import Finding, Refusal, Rule
from dagfix_codemods.planning.deferral import Deferral
from dagfix_codemods.planning.hazards import VARIABLE_RULE
from dagfix_codemods.planning.relocate import as_fix, leaves_with_callers, move_to_tasks, relocate_lookup


def check(module: Module) -> Iterator[Finding]:
    for call, found, through in parse_time_work(module):
        if not isinstance(found, Lookup) or found.is_connection:
            continue
        message = f'"{found.label}" is fetched on every parse'
        if through is None:
            remedy = relocate_lookup(module, call)
            if not (isinstance(remedy, Refusal) and leaves_with_callers(module, call, across_modules=True)):
                yield module.finding(VARIABLE_RULE, call, found.label, message, remedy)
        elif isinstance(move := move_to_tasks(module, call, True), Deferral):
            # Otherwise the look-up is reported where it is written.
            yield module.finding(
                VARIABLE_RULE,
                call,
                found.label,
                f"{message}, by `{through.name}`",
                as_fix(module, call, move),
            )


RULE = Rule(VARIABLE_RULE, "A Variable is fetched while DAG files are parsed", check)
