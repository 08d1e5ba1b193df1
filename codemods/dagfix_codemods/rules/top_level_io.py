"""A request, query or subprocess outside a task is made on every parse, and again in every task's process."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.analysis.cost.imports import imported_name
from dagfix_codemods.analysis.effects.io import Io
from dagfix_codemods.analysis.effects.lookups import Lookup
from dagfix_codemods.analysis.effects.parse_work import Work, parse_time_work
from dagfix_codemods.analysis.index.project import Module
from dagfix_codemods.causes import Cause
from dagfix_codemods.fixes.cached_property import constructor_assignment, make_property
from dagfix_codemods.fixes.imports.move_import import move_import
from dagfix_codemods.fixes.move.defer import Deferral
from dagfix_codemods.fixes.move.hazards import IO_RULE
from dagfix_codemods.fixes.obstacles import for_other_than_a_variable
from dagfix_codemods.fixes.relocate import as_fix, leaves_with_callers, move_to_tasks, relocate_lookup
from dagfix_codemods.libraries.packages import heavy_package, is_standard
from dagfix_codemods.model import IO_COST, Finding, Fix, Refusal
from dagfix_codemods.rules import top_level_database
from dagfix_codemods.rules.rule import Rule

_DECIDE = "get it in a task, and branch on or expand over what that task returns"
_PASS_AN_ID = "give the operator a connection's id, or do that work inside a task"


def check(module: Module) -> Iterator[Finding]:
    reported = set()
    for work in sorted(parse_time_work(module), key=lambda work: not getattr(work.what, "costly", True)):
        call, what, through = work
        statement = module.scopes.statement(call)
        if isinstance(what, Lookup) and not what.is_connection:
            continue
        if isinstance(what, Io) and (statement in reported or top_level_database.reports(module, call)):
            continue
        remedy = _remedy(module, work)
        costly = isinstance(what, Lookup) or what.costly
        if isinstance(remedy, Refusal) and (
            through or not costly or leaves_with_callers(module, call, across_modules=False)
        ):
            continue
        reported.add(statement)
        if isinstance(remedy, Refusal):
            remedy = for_other_than_a_variable(
                remedy, _DECIDE if remedy.cause == Cause.SHAPES_GRAPH else _PASS_AN_ID
            )
        subject = (
            f'connection "{what.label}"'
            if isinstance(what, Lookup)
            else ast.unparse(call.func).rpartition(")")[2].lstrip(".")
        )
        message = f"{what.title} is fetched" if isinstance(what, Lookup) else f"`{subject}`: this {what.what}"
        yield module.finding(IO_RULE, call, subject, f"{message} on every parse", remedy)


def _remedy(module: Module, work: Work) -> Fix | Refusal:
    call, what, through = work
    if isinstance(what, Io) and what.advice:
        return Refusal(Cause.DONE_FOR_EFFECT, f"line {call.lineno} calls it for what it does", what.advice)
    if assignment := constructor_assignment(module, call):
        return make_property(module, assignment)
    if isinstance(what, Lookup) and through is None:
        return relocate_lookup(module, call)
    if isinstance(what, Io) and what.writes:
        reason = f"line {call.lineno} may change something outside, so when it runs matters"
        return Refusal(
            Cause.DONE_FOR_EFFECT, reason, "run it in a task of its own, upstream of those that need it"
        )
    move = move_to_tasks(module, call, False, True)
    return _with_import(module, call, move) if isinstance(move, Deferral) else move


def _with_import(module: Module, call: ast.Call, move: Deferral) -> Fix:
    """A move's fix, with the import that only it needs.

    A light third-party import goes along with the I/O that needs it. A heavy one has its own rule.
    """
    fix, root = as_fix(module, call, move), call.func
    while isinstance(root, ast.Attribute):
        root = root.value
    symbol = module.scopes.symbol_of.get(root)
    alias = symbol.bindings[0] if symbol else None
    name = imported_name(module, alias) if isinstance(alias, ast.alias) else ""
    if (
        not symbol
        or not name
        or name.startswith("airflow")
        or is_standard(name)
        or heavy_package(name, module.settings)
    ):
        return fix
    users = {module.scopes.function(read) for read in symbol.reads} - {None, module.scopes.function(call)}
    if any(getattr(user, "name", "") not in move.homes for user in users):
        return fix  # other functions use it too, and a light import is not worth changing them
    moved = move_import(module, symbol, fix.unsafe)
    if isinstance(moved, Refusal) or (moved.unsafe and not fix.unsafe):
        return fix
    return fix._replace(edits=(*fix.edits, *moved.edits))


RULE = Rule(
    IO_RULE,
    "A request, query, client, file read or subprocess runs while DAG files are parsed",
    check,
    cost=IO_COST,
    adds_calls=True,
    subjects=parse_time_work,
)
