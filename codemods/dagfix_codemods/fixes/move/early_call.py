"""Whether an accessor may be first called where it is needed, or must be at the top of the task.

A global was set before the task started. An accessor gives the same value later only if nothing that runs
in between can change what it reads, or be disturbed by it.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator

from dagfix_codemods.analysis.effects.changes import changes_to, origins, shares_result
from dagfix_codemods.analysis.effects.environment import (
    changes_beside,
    configurations,
    process_changes,
    reads_environment,
    setter_named_near,
    setter_run_by,
    starts_airflow,
)
from dagfix_codemods.analysis.effects.execution import (
    Run,
    calls_made,
    effects_of,
    functions_reached,
    run_by_body,
    run_directly,
)
from dagfix_codemods.analysis.effects.handed_over import Runs, handed_over, may_hold_session
from dagfix_codemods.analysis.effects.lookups import lookup
from dagfix_codemods.analysis.effects.purity import effect_in
from dagfix_codemods.analysis.index.calls import last_name, passed_to, unknown_decorators
from dagfix_codemods.analysis.index.control_flow import loops_around
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def, Function
from dagfix_codemods.analysis.index.tree import children, walk
from dagfix_codemods.analysis.timing.call_paths import call_paths, service_function
from dagfix_codemods.analysis.timing.callers import callers
from dagfix_codemods.analysis.timing.error_handlers import handler_around, handler_in_decorator
from dagfix_codemods.analysis.timing.function_values import Role
from dagfix_codemods.analysis.timing.when import When, when
from dagfix_codemods.analysis.values.kinds import is_immutable
from dagfix_codemods.causes import Cause
from dagfix_codemods.edits import EarlyCall
from dagfix_codemods.fixes.move.hazards import may_raise, swallowed_error
from dagfix_codemods.fixes.move.movable import Movable
from dagfix_codemods.fixes.move.stability import all_inputs
from dagfix_codemods.fixes.places import body_of
from dagfix_codemods.libraries.calls import Effect
from dagfix_codemods.model import Refusal, Refused

_PASS_IT = "fetch it in the task, and pass it as an argument"


def early_calls(movable: Movable, accessor: str, readers: list[Site], viewer: Module) -> Iterator[EarlyCall]:
    """The calls of an accessor that must be added at the top of tasks.

    `readers` are the reads that call the accessor. Raises Refused if one cannot be served.
    """
    late = [read for each in movable.family() for read in each.late]
    late += (read for read in readers if when(*read) & (When.TASK | When.UNKNOWN))
    if service := service_function([*late, *readers]):
        reason = f"{service.seen_from(viewer)} runs in a service such as the scheduler, not in a task"
        raise Refused(
            Refusal(Cause.RUNS_IN_SERVICE, reason, "keep that code's settings in a module of their own")
        )
    functions, path = call_paths(list(dict.fromkeys(late)))
    if refusal := next(_objections(movable, functions, viewer), None):
        raise Refused(refusal)
    risk = _risk(movable, functions, path)
    if (
        not risk
        and may_raise(*movable.site)
        and (handled := [step for step in path if handler_around(*step)])
    ):
        # A task with no handler on its own way there fails by itself if the value is missing.
        above = set(call_paths(handled)[0])
        functions = [each for each in functions if each in above]
        risk = Cause.ERROR_IS_HANDLED, "under a handler, which would catch the error if it is missing"
    if not risk:
        return
    for module, function in functions:
        if not any(role in (Role.TASK, Role.HOOK) for role, _ in callers(module, function)):
            continue
        if _starts_with(Site(module, function), readers):
            continue
        is_global = module is movable.module and not movable.symbols[0].scope.parent
        if is_global and isinstance(function, Def) and always_binds(movable):
            call = f"{accessor}()  # fetched once, before the work starts"
            yield EarlyCall(module.path, body_of(module, function), call)
        else:
            reason = f"{Site(module, function).seen_from(viewer)} may first need it {risk[1]}"
            raise Refused(Refusal(risk[0], reason, _PASS_IT))


def _objections(movable: Movable, functions: list[Site], viewer: Module) -> Iterator[Refusal]:
    """The reasons against an accessor that a call at the top of the task cannot remove."""
    effects = effects_of(*movable.site)
    is_snapshot = not effects.isdisjoint((Effect.READS, Effect.CLOCK))
    for function in functions:
        place = function.seen_from(viewer)
        if isinstance(function.node, ast.AsyncFunctionDef):
            yield Refusal(
                Cause.ASYNC_USER, f"the coroutine at {place} needs it, and must not block", _PASS_IT
            )
        if (is_snapshot or _task_may_change_process(movable)) and _may_follow_work(function):
            reason = f"Airflow may call {place} after the task's work, which may change what it reads"
            yield Refusal(Cause.INPUT_CHANGES, reason, "have the task read it, and pass it on by XCom")
        if _may_follow_work(function) and (setter := setter_named_near(movable.site)):
            reason = f"Airflow may call {place} after the task has run {setter}, which may set it"
            yield Refusal(Cause.VARIABLE_IS_SET, reason, "have the task read it, and pass it on by XCom")
        if is_snapshot and unknown_decorators(*function):
            reason = f"the decorator at {place} runs first, and may change what it reads"
            yield Refusal(Cause.INPUT_CHANGES, reason, "read it in the task by hand")
        if (handler := handler_in_decorator(*function)) and may_raise(*movable.site):
            yield swallowed_error(handler, viewer)
        if site := handed_over(*function).get(Runs.ANYWHERE):
            reason = f"{site.seen_from(viewer)} hands on a function that uses it, perhaps to another process"
            yield Refusal(Cause.OTHER_PROCESS, reason, _PASS_IT)


def _task_may_change_process(movable: Movable) -> bool:
    """Whether a task may change the environment or working folder, on which a look-up or client depends."""
    return any(When.TASK in when(*change) for change, _ in changes_beside(movable.module))


def _risk(movable: Movable, functions: list[Site], path: list[Site]) -> tuple[Cause, str] | None:
    """Why the first call must not be left to the code that needs the value."""
    effects = effects_of(*movable.site)
    asks_airflow = Effect.CONNECTS in effects or any(lookup(*site) for site in calls_made(*movable.site))
    if any(Runs.IN_THREADS in handed_over(*function) for function in functions) or (
        asks_airflow and any(may_hold_session(module) for module in {site.module for site in functions})
    ):
        return Cause.THREADS_OR_SESSION, "in a thread or database session"
    if Effect.CLOCK in effects or _input_may_change(movable):
        return Cause.INPUT_CHANGES, "after changing what it is computed from"
    is_lazy = any(_may_run_later(*site) for site in (*functions, *path))
    last_lines = _last_lines(path)
    before = [
        Site(each.module, code)
        for each in functions
        for code in _code_before(each.node, None if is_lazy else last_lines.get(each, 0))
    ]
    if Effect.READS in effects:
        if any(role is Role.HOOK for function in functions for role, _ in callers(*function)):
            return Cause.INPUT_CHANGES, "in a later poke"
        if any(effect_in(*code) for code in before):
            return Cause.INPUT_CHANGES, "after a call that may change what it reads"
    depends_on_process = effects & {Effect.READS, Effect.CONNECTS} or reads_environment(*movable.site)
    if (depends_on_process or asks_airflow) and _may_configure(before, bool(depends_on_process)):
        return Cause.INPUT_CHANGES, "after changing what it is computed from"
    if setter := setter_run_by(movable.site, (call for code in before for call in calls_made(*code))):
        return Cause.VARIABLE_IS_SET, f"after running {setter}, which may set it"
    return None


def _may_follow_work(function: Site) -> bool:
    """Whether Airflow may call a function after the task's own work.

    Airflow calls a task's body and a sensor's poke first. Any other hook or callback may come later.
    """
    for role, (module, node) in callers(*function):
        call, keyword = passed_to(module, node) or (None, None)
        is_stock = call is not None and module.qualified(call.func).startswith("airflow.")
        is_callable = isinstance(node, Def) or (keyword == "python_callable" and is_stock)
        is_poke = isinstance(node, ast.ClassDef) and getattr(function.node, "name", "") == "poke"
        if role is Role.HOOK and not (is_callable or is_poke):
            return True
    return False


@remembered
def _may_run_later(module: Module, node: ast.AST) -> bool:
    """Whether code may run later than where it is written.

    A generator, or a function that is handed to `map` and its kin, runs when its result is read.
    """
    if not isinstance(node, Function):
        return any(isinstance(loop, ast.GeneratorExp) for loop in loops_around(module, node))
    yields = any(isinstance(each, (ast.Yield, ast.YieldFrom)) for each in walk(node))
    return yields or any(role is Role.ESCAPE for role, _ in callers(module, node))


def _last_lines(path: list[Site]) -> dict[Site, int]:
    """The line of each function's last read or call on a path."""
    in_order = sorted(path, key=lambda site: site.node.lineno)
    return {Site(module, module.scopes.function(node)): node.lineno for module, node in in_order}


def _code_before(function: Function, last: int | None) -> Iterator[ast.AST]:
    """What a function may run up to a line, other than a push to XCom. With no line: all."""
    for code in [function.body] if isinstance(function, ast.Lambda) else function.body:
        call = code.value if isinstance(code, ast.Expr) else code
        if last is None or code.lineno <= last:
            is_push = isinstance(call, ast.Call) and last_name(call.func) == "xcom_push"
            yield from [*children(call)][1:] if is_push else [code]


def _may_configure(pieces: list[Site], with_packages: bool) -> bool:
    """Whether code, or a function that it calls, may change what a look-up, a client or a package reads."""
    return any(_configures(*piece, run_directly, with_packages) for piece in pieces) or any(
        _configures(*function, run_by_body, with_packages) for function in functions_reached(pieces)
    )


@remembered
def _configures(module: Module, code: ast.AST, run: Callable[..., Run], with_packages: bool) -> bool:
    return code in _around_configuration(module, with_packages) or any(
        starts_airflow(*call) for call in run(module, code).calls
    )


@remembered
def _around_configuration(module: Module, with_packages: bool) -> set[ast.AST]:
    """The code in a file that changes the process or configures a package, and each node that holds it."""
    found = (*process_changes(module), *(node for _, node in configurations(module) if with_packages))
    return {*found, *(above for node in found for above, _ in module.scopes.ancestors(node))}


def _input_may_change(movable: Movable) -> bool:
    """Whether a task may change an object that the value is computed from."""
    reads = (read for read in all_inputs(*movable.site, movable.inputs) if not is_immutable(*read))
    named = ((module.definition(node), module.defined_as(node)) for module, node in reads)
    values = (found for found, is_code in named if found and (not is_code or shares_result(found)))
    objects = (origin for found in values for origin in origins(found))
    return any(When.TASK in when(*change.site) for each in objects for change in changes_to(*each))


def always_binds(movable: Movable) -> bool:
    """Whether a statement binds its result on every path.

    If not, an early call could fail a task needlessly.
    """
    result = (movable.results or movable.symbols)[0]
    binders = {movable.module.scopes.statement(binding) for binding in result.bindings}

    def binds(block: list[ast.stmt]) -> bool:
        return any(
            (each in binders and not isinstance(each, ast.For))
            or isinstance(each, ast.Raise)
            or (isinstance(each, ast.With) and binds(each.body))
            or (isinstance(each, ast.If) and binds(each.body) and binds(each.orelse))
            or (isinstance(each, ast.Try) and binds(each.body) and all(binds(h.body) for h in each.handlers))
            for each in block
        )

    return binds(movable.statements)


def _starts_with(function: Site, readers: list[Site]) -> bool:
    """Whether one of these reads is the first thing that a function does."""
    module, node = function
    if not isinstance(node, ast.FunctionDef):
        return False
    first = node.body[ast.get_docstring(node) is not None and len(node.body) > 1]
    value = first.value if isinstance(first, (ast.Return, ast.Expr, ast.Assign)) else None
    while isinstance(value, ast.Call) and value.args and isinstance(value.func, ast.Name):
        value = value.args[0]
    return Site(module, value) in readers
