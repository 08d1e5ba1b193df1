"""Whether a statement would compute the same value once its file has been parsed to the end."""

from __future__ import annotations

import ast
import re
from typing import Any

from dagfix_codemods.analysis.effects.changes import changes_through, changes_to, origins, shares_result
from dagfix_codemods.analysis.effects.environment import (
    later_configuration,
    later_process_change,
    later_write,
    reads_environment,
    task_environment_read,
)
from dagfix_codemods.analysis.effects.execution import effects_of, functions_called
from dagfix_codemods.analysis.index.calls import callee, defaults, has_unpacked_arguments, is_self, parameter
from dagfix_codemods.analysis.index.control_flow import in_loop, overriding_star, runs_before
from dagfix_codemods.analysis.index.project import Definition, Module, Site, assume, remembered
from dagfix_codemods.analysis.index.scopes import Comprehension, Symbol
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.timing.loading import is_loaded_by_script
from dagfix_codemods.analysis.timing.when import MAYBE_PARSE, when
from dagfix_codemods.analysis.uses.hidden_uses import unseen_holder
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.analysis.values.evaluate import Value, resolve, turns
from dagfix_codemods.analysis.values.kinds import is_immutable, kind_of
from dagfix_codemods.analysis.values.mutation import changes, direct_change
from dagfix_codemods.analysis.values.steps import To, steps
from dagfix_codemods.causes import Cause
from dagfix_codemods.libraries.calls import Effect, Kind
from dagfix_codemods.model import Refusal

_FIXED_IN_GRAPH = ("dag_id", "task_id", "group_id")


def changing_input(module: Module, statement: ast.stmt, inputs: list[ast.Name]) -> Refusal | None:
    """Why a statement must stay, if one of its inputs may change.

    `inputs` are the names that the statement reads from outside itself.
    """
    here, inside = Site(module, statement), set(walk(statement))
    for read in all_inputs(module, statement, inputs):
        change = _rebinding(read, here) or _mutation(read, here, inside)
        if place := change.seen_from(module) if change else _changer_of_module(read):
            reason = f"it depends on `{read.node.id}`, which {place} may change"
            return Refusal(
                Cause.INPUT_CHANGES, reason, "compute it in the task, from values that stay the same"
            )
    return None


def all_inputs(module: Module, statement: ast.stmt, inputs: list[ast.Name]) -> list[Site]:
    """A statement's inputs, with the outer names that the functions which it calls read."""
    further = (read for function in functions_called(module, statement) for read in _outer_reads(*function))
    return [*(Site(module, read) for read in inputs), *further]


def instability(module: Module, statement: ast.stmt, inputs: list[ast.Name]) -> Refusal | None:
    """Why a statement must stay, if its inputs, environment, package or data may change."""
    if refusal := change_in_process(module, statement, inputs):
        return refusal
    if Effect.READS in effects_of(module, statement) and (change := later_write(Site(module, statement))):
        reason = f"{change.seen_from(module)} may change what it reads, later in the same parse"
        return Refusal(Cause.INPUT_CHANGES, reason, "do both in one task")
    return None


def kept_output(module: Module, statement: ast.stmt) -> Site | None:
    """The statement, if it prints or logs and that may go into a buffer, a file or a script's result."""
    if Effect.LOGS not in effects_of(module, statement):
        return None
    from dagfix_codemods.analysis.effects.log_targets import logs_elsewhere  # few of these statements log

    if is_loaded_by_script(module.project, module.path) or logs_elsewhere(module):
        return Site(module, statement)
    return None


def change_in_process(module: Module, statement: ast.stmt, inputs: list[ast.Name]) -> Refusal | None:
    """Why a statement must stay, if its inputs or the environment or package that it uses may change."""
    if refusal := changing_input(module, statement, inputs):
        return refusal
    if kept_output(module, statement):
        reason = "it prints or logs, and other code may keep that output"
        return Refusal(Cause.SIDE_EFFECT, reason, "get the value without printing")
    here = Site(module, statement)
    does_io = effects_of(module, statement) & {Effect.READS, Effect.CONNECTS}
    if (does_io or reads_environment(module, statement)) and (change := later_process_change(here)):
        reason = f"{change.seen_from(module)} changes the environment after it has run"
        return Refusal(Cause.INPUT_CHANGES, reason, "set up the environment first")
    if seen := task_environment_read(module, statement):
        reason = f"{seen.seen_from(module)} may read what Airflow adds to the environment of a task"
        return Refusal(Cause.INPUT_CHANGES, reason, "read the variables that it needs by name")
    if change := later_configuration(here):
        reason = f"{change.seen_from(module)} configures its package after it has run"
        return Refusal(Cause.INPUT_CHANGES, reason, "configure the package first")
    return None


@remembered
def _outer_reads(module: Module, function: ast.FunctionDef) -> list[Site]:
    """One read of each variable that a function takes from around it."""
    scope = module.scopes.of[function]
    reads = {module.scopes.symbol_of.get(read): read for read in scope.loads}
    return [Site(module, read) for symbol, read in reads.items() if symbol and symbol.scope is not scope]


def _rebinding(read: Site, statement: Site) -> Site | None:
    """Code that may give the name another value after the statement has run."""
    module = read.module
    symbol = module.scopes.symbol_of.get(read.node)
    if symbol is None or isinstance(symbol.scope.node, Comprehension):
        return None
    if (star := overriding_star(module, symbol)) and module.star_meanings(star, symbol.name):
        return Site(module, star)
    if len(module.name_meanings(symbol)) == 1 and all(isinstance(b, ast.alias) for b in symbol.bindings):
        return None
    for binding in symbol.bindings:
        if isinstance(binding, ast.arg):
            if module is statement.module and not _is_settled_argument(module, binding):
                return Site(module, binding)  # the caller may reuse and change the object
        elif not _is_settled(module, symbol, binding, statement):
            return Site(module, binding)
    return None


def _is_settled(module: Module, symbol: Symbol, binding: ast.AST, statement: Site) -> bool:
    if module.scopes.scope(binding) is not symbol.scope:
        return False  # under `global`
    if module is not statement.module or runs_before(module, binding, statement.node):
        return True
    # The statement is in a function, which may be called at any point of the binding's scope.
    outermost = next((c for p, c in module.scopes.ancestors(statement.node) if p is symbol.scope.node), None)
    finished = outermost is not None and getattr(binding, "lineno", 0) < outermost.lineno
    return finished or (len(symbol.bindings) == 1 and not in_loop(module, binding))


@remembered
def _is_settled_argument(module: Module, given: ast.arg) -> bool:
    """Whether every caller passes a parameter something that nothing changes."""
    assume(_is_settled_argument, module, given, False)
    passed, default = _values_passed(module, given), defaults(module.parents[given]).get(given)
    values = (each if each.node else Site(module, default) for each in passed or ())
    return passed is not None and all(
        value is None or _never_changes(owner, value) for owner, value in values
    )


def _values_passed(module: Module, given: ast.arg) -> list[Site] | None:
    """What each caller gives a parameter, with no node where it gives nothing. None if one is unclear."""
    function = module.parents[module.parents[given]]
    found: list[Site] = []
    for role, (owner, call) in callers(module, function):
        target = callee(owner, call) if role is Role.CALL and isinstance(call, ast.Call) else None
        if target is None or target.function is not function or has_unpacked_arguments(call):
            return None
        passed = [*enumerate(call.args), *((each.arg, each.value) for each in call.keywords)]
        values = [value for way, value in passed if parameter(target, way) is given]
        if is_self(module, given) and function.name != "__init__" and isinstance(call.func, ast.Attribute):
            values = values or [call.func.value]
        found += (Site(owner, value) for value in values or [None])
    return found


@remembered
def is_always_immutable(module: Module, value: ast.expr) -> bool:
    """Whether a value is immutable in each iteration of the loops around it, and for each caller."""
    assume(is_always_immutable, module, value, False)
    each_turn = [resolve(Value(module, value, frame)) for frame in turns(Value(module, value))]
    if is_immutable(module, value) or (each_turn and all(is_immutable(*each[:2]) for each in each_turn)):
        return True
    symbol = module.scopes.symbol_of.get(value)
    if symbol is None or symbol.bindings[1:] or not isinstance(given := symbol.bindings[0], ast.arg):
        return False
    default = None if _may_be_in_default_args(module, given) else defaults(module.parents[given]).get(given)
    passed = [each if each.node else Site(module, default) for each in _values_passed(module, given) or ()]
    return bool(passed) and all(each.node and is_always_immutable(*each) for each in passed)


def _may_be_in_default_args(module: Module, given: ast.arg) -> bool:
    """Whether `default_args` may supply a constructor's parameter."""
    project = module.project
    key = re.compile(rf"""["']{given.arg}["']|(?:dict|update)\([^)]*\b{given.arg}=""")
    near = (path for path in project.containing(given.arg) if project.imports.meet(module.path, path))
    return any(key.search(project.text(path)) for path in near)


def _never_changes(module: Module, value: ast.expr) -> bool:
    names = (node for node in walk(value) if not is_immutable(module, node) and not module.defined_as(node))
    held = [origin for found in filter(None, map(module.definition, names)) for origin in origins(found)]
    return is_immutable(module, value) or all(
        not changes_to(*each)
        and (not isinstance(each.node, ast.arg) or _is_settled_argument(each.module, each.node))
        for each in held
    )


def _defined_part(module: Module, node: Any) -> Any:
    """The start of a dotted name that reaches a definition: `config.TABLES` in `config.TABLES.copy`."""
    while not module.definition(node) and isinstance(module.parents[node], ast.Attribute):
        node = module.parents[node]
    return node


def _changer_of_module(read: Site) -> str | None:
    """A place that holds the module of a global value as an object, and so may change or replace it."""
    found = read.module.definition(_defined_part(*read))
    held = origins(found) if found and not found.def_or_class() else ()
    places = (unseen_holder(home, each.name) for home, each in held if each.scope is home.scopes.top)
    return next(filter(None, places), None)


def _mutation(read: Site, statement: Site, inside: set[ast.AST]) -> Site | None:
    """Code that may change the object, or replace it from another module."""
    module, node = read.module, _defined_part(*read)
    found = module.definition(node)
    if found is None:
        return None
    if store := next((s for s in uses(*found).reads if not isinstance(s.node.ctx, ast.Load)), None):
        return store
    if module.defined_as(node) and not shares_result(found):
        return next(
            (site for site in _attribute_setters(*found) if not _is_done(site, found, statement)), None
        )
    if node is not read.node and (binding := _set_by_a_function(found)):
        return binding
    is_id = steps(module, node)[0].name in _FIXED_IN_GRAPH
    for origin in () if is_immutable(module, node) or is_id else origins(found):
        if any(kind_of(origin.module, each) is Kind.GRAPH for each in origin.symbol.reads[:1]):
            return Site(origin.module, origin.symbol.bindings[0])  # tasks and edges join it to the end
        if isinstance(origin.node, ast.arg) and not _is_settled_argument(origin.module, origin.node):
            return Site(origin.module, origin.node)  # the caller may reuse and change the object
        for change, is_sure in changes_to(*origin):
            # What a task may do comes after a statement at its top. `early_calls` sees to an accessor.
            counts = change.node not in inside and (is_sure or when(*change) & MAYBE_PARSE)
            # Code that is handed the object may keep it, and change it at any later time.
            is_done = is_sure and _is_done(change, origin, statement)
            if counts and not is_done and not _is_part_of(change, statement, is_sure):
                return change
    return None


@remembered
def _attribute_setters(module: Module, symbol: Symbol) -> list[Site]:
    reads = uses(module, symbol).reads
    aliased = changes_through(reads) if isinstance(symbol.bindings[0], ast.ClassDef) else ()
    return [
        *(site for site in reads if _may_set_attribute(*site)),
        *(site for site, is_sure in aliased if is_sure),
    ]


def _may_set_attribute(module: Module, definition: ast.expr) -> bool:
    """Whether a use of a class or function may set an attribute of it, by assignment or a call like
    `setattr`.
    """
    [step, *_] = steps(module, definition)
    is_given = step.to is To.ARGUMENT and step.name == 0 and changes(module, definition, step)
    return bool(is_given) or direct_change(module, definition) is not None


def _is_part_of(change: Site, statement: Site, is_sure: bool) -> bool:
    """Whether a mutation belongs to the statement itself.

    The functions that the statement calls are free of effects, so what they may change, they do not.
    """
    function = Site(change.module, change.module.scopes.function(change.node))
    return not is_sure and function in functions_called(*statement)


def _is_done(change: Site, changed: Definition, statement: Site) -> bool:
    """Whether a change has been made for the last time when the statement runs."""
    module, node = change
    function = module.scopes.function(node)
    if module is not statement.module:
        return module is changed.module and function is None
    # A function may be called again, and change once more an object that outlives it.
    return runs_before(module, node, statement.node) and function in (None, changed.symbol.scope.node)


def _set_by_a_function(found: Definition) -> Site | None:
    module, symbol = found
    return next(
        (Site(module, b) for b in symbol.bindings if module.scopes.scope(b) is not symbol.scope), None
    )
