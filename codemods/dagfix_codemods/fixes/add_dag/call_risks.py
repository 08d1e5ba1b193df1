"""What could go wrong in the body of a function that has never been called.

Each call that it would make must be one that is known to build the DAG, or known to do nothing else.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.airflow.names import DAG, DAG_DECORATOR, TASK_GROUP_DECORATOR
from dagfix_codemods.analysis.dags.dags import Dag
from dagfix_codemods.analysis.dags.invalid_arguments import argument_faults
from dagfix_codemods.analysis.dags.registration import Loss, built_by
from dagfix_codemods.analysis.dags.tasks import task_made
from dagfix_codemods.analysis.effects.execution import calls_made
from dagfix_codemods.analysis.index.calls import (
    argument,
    callee,
    is_super_call,
    last_name,
    operator_name,
    task_kind,
    unknown_decorators,
)
from dagfix_codemods.analysis.index.control_flow import in_loop
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.uses.project_tests import tests_reaching
from dagfix_codemods.analysis.values.evaluate import Value, known_text
from dagfix_codemods.analysis.values.kinds import call_does
from dagfix_codemods.analysis.values.steps import To, steps
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.causes import Cause
from dagfix_codemods.fixes.add_dag.dry_run import Doubt, first_doubt
from dagfix_codemods.fixes.add_dag.known_arguments import dag_doubts, fits, task_doubts
from dagfix_codemods.libraries.calls import Effect
from dagfix_codemods.model import Refusal

_BY_HAND = "make sure that it loads, then add the call"
_GROUPS = (TASK_GROUP_DECORATOR, "airflow.TaskGroup")
_DECLARES = (DAG, DAG_DECORATOR, *_GROUPS)
#: Airflow's functions and methods that only connect tasks.
_WIRING = ("chain", "chain_linear", "cross_downstream", "Label")
_WIRING_METHODS = ("set_upstream", "set_downstream", "as_setup", "as_teardown")
_HARMLESS = (Effect.PURE, Effect.LOGS, Effect.ENVIRONMENT, Effect.CLOCK, Effect.RANDOM)


def call_risks(module: Module, function: Def, dags: list[Dag]) -> Iterator[Refusal]:
    for read in module.undefined_reads():
        if function.lineno <= read.lineno <= (function.end_lineno or 0):
            reason = f"line {read.lineno} reads `{read.id}`, which is not defined, so a call could fail"
            yield Refusal(Cause.WOULD_FAIL, reason, f"define `{read.id}`, then call it")
    for dag in dags:
        yield from (_would_fail(Site(module, dag.node), doubt, module) for doubt in dag_doubts(dag))
    for statement in function.body:
        if isinstance(statement, ast.Raise):
            yield Refusal(Cause.WOULD_FAIL, f"line {statement.lineno} raises, so a call would fail", _BY_HAND)
    calls = [site for statement in function.body for site in calls_made(module, statement)]
    for site in calls:
        yield from _of_call(site, module)
    declared = (Site(module, dag.node) for dag in dags if isinstance(dag.node, ast.Call))
    for site in (*declared, *calls):
        for fault in argument_faults(Value(*site)):
            if any(map(fault.fails_on, module.settings.airflow)):
                reason = f"a call could fail at {site.seen_from(module)}: {fault.message}"
                yield Refusal(Cause.WOULD_FAIL, reason, fault.remedy)
    yield from (_would_fail(site, "repeats a task's id", module) for site in _repeated_ids(calls))
    is_decorated = any(dag.function for dag in dags)
    if doubt := first_doubt(module, function, dags) if is_decorated else Doubt(Site(module, function)):
        place = doubt.site.seen_from(module)
        if stake := at_stake(module):
            yield Refusal(Cause.WOULD_FAIL, f"{stake}, which {place} could break once it runs", _BY_HAND)
        elif doubt.is_sure:
            yield Refusal(Cause.WOULD_FAIL, f"a call would fail at {place}", _BY_HAND)


def at_stake(module: Module) -> str:
    """What a failure on import would take along. If there is any, nothing may be able to fail."""
    if any(not each.lost or each.lost.why is Loss.LAST_OF_LOOP for each in built_by(module)):
        return "the file has working DAGs"
    return "a test loads the file" if any(tests_reaching(module.project, module.path, "")) else ""


def _would_fail(site: Site, doubt: str, viewer: Module) -> Refusal:
    return Refusal(Cause.WOULD_FAIL, f"{site.seen_from(viewer)} {doubt}, so a call could fail", _BY_HAND)


def _of_call(site: Site, viewer: Module) -> Iterator[Refusal]:
    module, call = site
    if task := task_made(module, call):
        # A chain such as `partial(...).expand(...)` is checked once, at its last call.
        if _is_last(module, call):
            yield from (_would_fail(site, doubt, viewer) for doubt in task_doubts(task))
    elif (target := callee(module, call)) and not unknown_decorators(target.module, target.function):
        if not fits(call, target):
            yield _would_fail(site, f"does not fit the parameters of `{target.function.name}`", viewer)
    elif not _builds_graph(module, call):
        does = call_does(module, call)
        place, step = site.seen_from(viewer), "move that into a task, then add the call"
        if does is None or does.is_guess:
            what = f"`{last_name(call.func)}`" if last_name(call.func) else "something"
            reason = f"{place} calls {what}, which may do more than build a DAG, and would run on every parse"
            yield Refusal(Cause.DOES_MORE, reason, "if it only builds the DAG, add the call yourself")
        elif does.effect not in (*_HARMLESS, Effect.READS):
            reason = f"{place} does more than build a DAG, and would run on every parse"
            yield Refusal(Cause.DOES_MORE, reason, step)


def _is_last(module: Module, call: ast.Call) -> bool:
    [step, *_] = steps(module, call)
    return step.to is not To.CALLED and not (step.to is To.METHOD and task_made(module, step.node))


def _builds_graph(module: Module, call: ast.Call) -> bool:
    func, name = call.func, module.qualified(call.func)
    if name in _DECLARES or task_kind(module, call):
        return True
    if name:
        return name.startswith("airflow.") and name.rpartition(".")[2] in _WIRING
    if not isinstance(func, ast.Attribute):
        return False
    return func.attr in _WIRING_METHODS or (func.attr == "__init__" and is_super_call(func.value))


def _repeated_ids(calls: list[Site]) -> Iterator[Site]:
    """The operator calls that repeat a task id.

    A `@task` gets a new id each time. An operator does not, unless it is in a group of its own.
    """
    seen = set()
    for module, call in calls:
        given = argument(call, "task_id") if operator_name(module, call) else None
        if given and UNKNOWN not in (text := known_text(module, given)):
            blocks = (a for a, _ in module.scopes.ancestors(call) if isinstance(a, (ast.With, Def)))
            group = next((block for block in blocks if _is_group(module, block)), None)
            if (group, text) in seen or (in_loop(module, call) and not (group and in_loop(module, group))):
                yield Site(module, call)
            seen.add((group, text))


def _is_group(module: Module, block: ast.With | Def) -> bool:
    heads = (
        [item.context_expr for item in block.items] if isinstance(block, ast.With) else block.decorator_list
    )
    return any(module.qualified(getattr(head, "func", head)) in _GROUPS for head in heads)
