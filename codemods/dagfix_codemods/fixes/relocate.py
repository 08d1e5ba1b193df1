"""Chooses how a look-up or an I/O call leaves parse time: by a move, a template, or both."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from contextlib import suppress

from dagfix_codemods.analysis.effects.execution import functions_called, lookups_made
from dagfix_codemods.analysis.effects.lookups import Lookup, is_cached_get, lookup, writer_of
from dagfix_codemods.analysis.effects.purity import effect_of, is_inert
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.error_handlers import handler_above, handler_around
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.timing.loading import (
    dag_files_loading,
    is_dag_file,
)
from dagfix_codemods.analysis.timing.parse_calls import place_of, runs_while_parsing
from dagfix_codemods.analysis.timing.when import MAYBE_PARSE, When, when
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.causes import Cause
from dagfix_codemods.edits import Defer
from dagfix_codemods.fixes.move.defer import Deferral, defer, early_reads
from dagfix_codemods.fixes.move.hazards import (
    handled_error,
    masking_hazard,
    masks_for_importers,
    value_hazard,
)
from dagfix_codemods.fixes.move.importer_constants import fetch_in_importers
from dagfix_codemods.fixes.move.movable import Movable, movable_around
from dagfix_codemods.fixes.obstacles import graph_use, obstacle
from dagfix_codemods.fixes.templates.rendering_options import unusual_rendering
from dagfix_codemods.fixes.templates.replace import TEXT, Templates, jinja_value, templates
from dagfix_codemods.fixes.templates.template_names import template_names
from dagfix_codemods.model import Fix, Refusal, Refused

#: How many files that still need a value at parse time may change, for each DAG file that stops fetching it.
_FILES_FOR_A_PARSE = 5


@remembered
def move_to_tasks(
    module: Module, node: ast.AST, across_modules: bool, unsafe: bool = False
) -> Deferral | Refusal:
    """Moves the statement around a node, if only tasks need what it computes."""
    movable = _movable(module, node)
    if isinstance(movable, Refusal):
        return movable
    if blocked := early_reads(movable):
        return obstacle(blocked[0], module)
    if across_modules:
        return defer(movable, unsafe=unsafe, keeps_imports=True)
    return _taken_by_others(movable) or defer(movable, unsafe=unsafe)


def moves_of_callers(module: Module, function: Def, across_modules: bool) -> list[Deferral] | None:
    """The moves after which nothing calls a function at parse time, if there are such."""
    moves, todo = [], [Site(module, function)]
    for site in todo:
        if effect_of(*site):
            return None
        for role, caller in callers(*site):
            if role in (Role.TASK, Role.HOOK, Role.ISOLATED) or not when(*caller) & MAYBE_PARSE:
                continue
            move = move_to_tasks(*caller, across_modules) if role is Role.CALL else None
            outer = caller.module.scopes.function(caller.node)
            if isinstance(move, Deferral):
                moves.append(move)
            elif move is None or not isinstance(outer, Def):
                return None
            elif Site(caller.module, outer) not in todo:
                todo.append(Site(caller.module, outer))
    return moves


def as_fix(module: Module, node: ast.AST, move: Deferral) -> Fix:
    return Fix(
        _title(move, None),
        tuple(move.edits),
        unsafe=move.doubt is not None,
        runtime_keys=runtime_keys(module, node) if move.homes else (),
    )


@remembered
def relocate_lookup(module: Module, call: ast.Call) -> Fix | Refusal:
    found = lookup(module, call)
    assert found is not None
    hazard = value_hazard(Site(module, call), found, module)
    if hazard and hazard.cause != Cause.INPUT_CHANGES:
        return hazard
    remedy = _out_of_the_parse(module, call, found)
    if isinstance(remedy, Fix):
        return hazard or masking_hazard(Site(module, call), found, module, module) or remedy
    # What the value is needed for says more than a change of the environment.
    return fetch_in_importers(Site(module, call), found) or remedy


def _out_of_the_parse(module: Module, call: ast.Call, found: Lookup) -> Fix | Refusal:
    movable = _movable(module, call)
    if isinstance(movable, Movable) and not movable.is_read_early:
        move = defer(movable)
        return move if isinstance(move, Refusal) else as_fix(module, call, move)
    try:
        return _with_templates(Site(module, call), found, movable)
    except Refused as refused:
        if refused.refusal.cause == Cause.SECRET_TO_XCOM:  # perhaps to a DAG that would no longer fetch it
            return refused.refusal
        on_demand = _on_demand(Site(module, call), found, movable) if isinstance(movable, Movable) else None
        if not on_demand and refused.refusal.cause == Cause.DONE_FOR_EFFECT:
            with suppress(Refused):
                return _with_templates(Site(module, call), found, movable, despite_logs=True)
        # A wrapper stops only a template. What stops the value from being fetched on demand says more.
        is_hidden = isinstance(movable, Refusal) and movable.cause in (Cause.PATCHED, Cause.DYNAMIC_ACCESS)
        if isinstance(movable, Refusal) and is_hidden and refused.refusal.cause == Cause.WRAPPER_DOES_MORE:
            return movable
        return on_demand or _deepest(Site(module, call), refused.refusal)


def _deepest(site: Site, refusal: Refusal) -> Refusal:
    """The most basic reason to refuse a look-up.

    The first thing in the way may be a mere step towards a reason that no rewording would lift.
    """
    if refusal.cause not in (
        Cause.USED_WHILE_PARSING,
        Cause.TYPE_WOULD_CHANGE,
        Cause.COMPUTED_KEY,
        Cause.COMPUTED_DEFAULT,
        Cause.WRAPPER_DOES_MORE,
    ):
        return refusal
    native = unusual_rendering(site.module) if refusal.cause == Cause.TYPE_WOULD_CHANGE else None
    return graph_use(site) or native or refusal


def _movable(module: Module, node: ast.AST) -> Movable | Refusal:
    function = module.scopes.function(node)
    if isinstance(function, Def) and when(module, node) & ~When.OUTSIDE != When.PARSE:
        reason = f"`{function.name}` runs both while the file is parsed and later"
        return Refusal(Cause.UNKNOWN_TIMING, reason, "split the function, or pass the value to it")
    movable = movable_around(module, node)
    if (
        isinstance(movable, Refusal)
        and movable.cause == Cause.USED_WHILE_PARSING
        and isinstance(function, Def)
    ):
        for _, call in callers(module, function):
            if getattr(call.module.parents[call.node], "arg", "") == "python_callable" and isinstance(
                call.node, ast.Call
            ):
                reason = f"{call.seen_from(module)} calls `{function.name}` instead of passing it to the task"
                return Refusal(
                    Cause.CALLED_WHILE_PARSING, reason, "drop the brackets, and pass arguments in `op_kwargs`"
                )
    return movable


def _taken_by_others(movable: Movable) -> Refusal | None:
    for each in movable.family():
        for symbol in each.symbols:
            if other := uses(each.module, symbol).elsewhere(each.module):
                reason = f"{other.seen_from(movable.module)} takes `{symbol.name}` from this module"
                return Refusal(Cause.RE_EXPORTED, reason, "turn it into a cached function, and call that")
    return None


def _with_templates(
    site: Site, found: Lookup, movable: Movable | Refusal, *, despite_logs: bool = False
) -> Fix:
    module, call = site
    if isinstance(movable, Refusal) and movable.cause in (Cause.UNKNOWN_TIMING, Cause.EXCEPTION_DIFFERS):
        raise Refused(movable)
    value = jinja_value(site, found)
    check_replaceable(site, found)
    written = templates([site], value, module, _handled(module, movable), despite_logs=despite_logs)
    move = Deferral()
    if isinstance(movable, Movable):
        planned = defer(movable, dropped=written.dropped)
        if isinstance(planned, Refusal):
            raise Refused(planned)
        move = planned
        if _has_two_forms(movable, move) and not written.logged:
            written, move = _accessor_alone(site, found, movable) or (written, move)
    if (move.homes or written.logged) and not written.is_rendered:
        reason = "parse-time code holds on to it, though no task is given it"
        raise Refused(Refusal(Cause.USED_WHILE_PARSING, reason, "remove that code, if it is dead"))
    if isinstance(movable, Refusal) and not written.is_rendered and _is_unread(site):
        raise Refused(movable)
    edits = [*written.edits, *move.edits]
    if isinstance(movable, Movable):
        edits += template_names(movable, written.dropped)
    for local in written.dropped:
        if local.statements[0] not in move.places:
            planned = defer(local, dropped=written.dropped)
            if isinstance(planned, Refusal):
                raise Refused(planned)
            edits += planned.edits
    fix = Fix(_title(move, written), tuple(dict.fromkeys(edits)), runtime_keys=runtime_keys(module, call))
    if not written.logged:
        return fix
    change = f"{written.logged[0].seen_from(module)} then logs the template, and not the value"
    return fix._replace(title=f"{fix.title}; {change}", unsafe=True)


def _is_unread(site: Site) -> bool:
    """Whether a look-up only sets a name that nothing reads, so that a template there would be dead."""
    module = site.module
    match module.scopes.statement(site.node):
        case ast.Assign([ast.Name() as target]) | ast.AnnAssign(ast.Name() as target):
            return not uses(module, module.scopes.symbol_of[target]).reads
    return False


def _has_two_forms(movable: Movable, move: Deferral) -> bool:
    """Whether a statement would stay, to hold a template, and become an accessor too."""
    here = (movable.module.path, movable.module.source.span(movable.statement))
    return any(
        type(edit) is Defer and edit[:2] == here and edit.keep and edit.accessor for edit in move.edits
    )


def _accessor_alone(site: Site, found: Lookup, movable: Movable) -> tuple[Templates, Deferral] | None:
    """Puts the template at each use of `NAME = Variable.get(...)`, so that only the accessor is left.

    None if a constant reads better: the default would be written many times, or the template in `{{{{ }}}}`.
    """
    reads = [*movable.early, *(read for read, child in movable.derived if child.is_read_early)]
    value = jinja_value(site, found)
    if (
        getattr(movable.statement, "value", None) is not site.node
        or value.kind != TEXT
        or (found.default and reads[1:])
        or any(when(*read) & ~When.OUTSIDE != When.PARSE or _shares_f_string(*read) for read in reads)
        or masks_for_importers(site.module)  # a reader might no longer import the module
    ):
        return None
    try:
        written = templates(reads, value, site.module, _handled(site.module, movable))
    except Refused:
        return None
    move = None if written.dropped else defer(movable, dropped=[movable])
    written.dropped.append(movable)
    return (written, move) if isinstance(move, Deferral) else None


def _shares_f_string(module: Module, read: ast.AST) -> bool:
    placeholder = module.parents[read]
    parts = module.parents[placeholder].values if isinstance(placeholder, ast.FormattedValue) else ()
    return sum(isinstance(part, ast.FormattedValue) for part in parts) > 1


def check_replaceable(site: Site, found: Lookup) -> None:
    """Raises Refused if the call itself does something that a template would not."""
    module, call = site
    can_fail = not found.default or handler_around(module, call)
    if can_fail and (handler := handler_above(site)):
        raise Refused(handled_error(handler, module))
    if isinstance(module.parents[call], ast.Expr):
        raise Refused(
            Refusal(Cause.DONE_FOR_EFFECT, "its result is not used", "delete it, or check the key in a task")
        )
    if not found.is_connection and (
        writer := writer_of(module.project, found.key_text, {module.path}, at_parse_time=True)
    ):
        reason = f'{writer} may set "{found.label}" while files are parsed'
        raise Refused(Refusal(Cause.VARIABLE_IS_SET, reason, "set the Variable once, outside the DAG files"))
    if found.wrapper and found.wrapper.module is not module and not is_inert(found.wrapper.module):
        reason = (
            f"the file may no longer import {found.wrapper.module.path}, which does more than define names"
        )
        raise Refused(Refusal(Cause.IMPORT_HAS_EFFECT, reason, "move that set-up into a function"))


@remembered
def _handled(_: Module, movable: Movable | Refusal) -> Callable[[Site], bool | Refusal]:
    """The reads that a move takes care of, so that no template reaches them."""
    if isinstance(movable, Refusal):
        explains = movable.cause in (Cause.REBOUND, Cause.INPUT_CHANGES)
        return lambda _: movable if explains else False
    family = movable.family()
    moved = {site for each in family for site in each.late}
    moved |= {site for each in family for site, child in each.derived if not child.is_read_early}
    copied = [each for each in family if each.is_read_late]
    supplied = {site for each in family for site, _ in each.derived}
    # A task's copy gets the real value only from the statements that are copied with it.
    unsupplied = {Site(each.module, read) for each in copied for read in each.inputs} - supplied
    called = {function for each in copied for function in functions_called(*each.site)}

    def handled(read: Site) -> bool:
        if read not in moved and (
            read in unsupplied or Site(read.module, read.module.scopes.function(read.node)) in called
        ):
            reason = (
                f"a task needs what {read.seen_from(movable.module)} computes, from text and not a template"
            )
            raise Refused(Refusal(Cause.USED_IN_PYTHON, reason, "look it up inside the task"))
        return read in moved

    return handled


def _on_demand(site: Site, found: Lookup, movable: Movable) -> Fix | None:
    """A fix that puts a shared module's look-up in an accessor, so that only its users pay for it."""
    module, call = site
    project = module.project
    if module.scopes.function(call) or is_dag_file(project, module.path) or is_cached_get(module, call):
        return None
    family = [each for each in movable.family() if each.module is module]
    reads = [
        read for each in family for read in (*each.early, *(r for r, c in each.derived if c not in family))
    ]
    inlined = dict(_inlined(site, found, movable, reads))
    # A read in a function that we cannot follow counts against every file that loads its module.
    places = {
        place_of(m, m.scopes.function(node) if When.PARSE in when(m, node) else None)
        for m, node in reads
        if node not in inlined
    }
    payers = dag_files_loading(project, module.path)
    spared = sum(places.isdisjoint(runs_while_parsing(project, path)) for path in payers)
    rewritten = {read.module for read in reads if read.node not in inlined} - {module}
    if not spared or spared * _FILES_FOR_A_PARSE < len(rewritten):
        return None
    move = defer(movable, inlined=inlined, on_demand=True)
    if isinstance(move, Refusal):
        return None
    holders = (child for read, child in movable.derived if read.node in inlined)
    renames = dict.fromkeys(edit for each in holders for edit in template_names(each, is_moved=False))
    edits = (*(edit for written in inlined.values() for edit in written.edits), *renames, *move.edits)
    return Fix(
        f"Fetch it only where it is used, through `{move.homes[0]}()`",
        edits,
        runtime_keys=runtime_keys(module, call),
    )


def _inlined(
    site: Site, found: Lookup, movable: Movable, reads: list[Site]
) -> Iterator[tuple[ast.AST, Templates]]:
    """The direct reads of `NAME = Variable.get(...)` that can take a template of their own."""
    if getattr(movable.statement, "value", None) is not site.node:
        return
    direct = {*movable.early, *(read for read, _ in movable.derived)}
    for read in (read for read in reads if read in direct and when(*read) & ~When.OUTSIDE == When.PARSE):
        try:
            check_replaceable(site, found)
            written = templates([read], jinja_value(site, found), site.module, lambda _: False)
        except Refused:
            continue
        if written.is_rendered and not written.dropped:
            yield read.node, written


def runtime_keys(module: Module, node: ast.AST) -> tuple[str, ...]:
    made = [found for _, found in lookups_made(module, node) if not found.is_connection]
    return tuple(dict.fromkeys(found.key_text for found in made if UNKNOWN not in found.key_text))


def _title(move: Deferral, written: Templates | None) -> str:
    homes = ", ".join(f"`{name}`" for name in move.homes[:3]) + (" and others" if move.homes[3:] else "")
    if written and written.texts:
        return f"Use the template {written.texts[0]}" + (f", and look it up in {homes}" if homes else "")
    return f"Move it into {homes}" if homes else "Remove it: nothing uses the value"


def leaves_with_callers(module: Module, node: ast.AST, *, across_modules: bool) -> bool:
    """Whether moving its parse-time callers, which are reported in their own right, takes a node along."""
    function = module.scopes.function(node)
    return isinstance(function, Def) and bool(moves_of_callers(module, function, across_modules))
