"""Whether a DAG that is built today, but never seen, is known to pass what Airflow checks once it sees it.

Its constructors run already. What is new is the check of its edges, executors, teardowns and schedule.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise, product

from dagfix_codemods.airflow.names import DAG
from dagfix_codemods.analysis.dags.dags import SCHEDULES, Dag
from dagfix_codemods.analysis.dags.tasks import task_made
from dagfix_codemods.analysis.effects.execution import calls_made
from dagfix_codemods.analysis.index.calls import callee, last_name, unknown_decorators
from dagfix_codemods.analysis.index.control_flow import binding_at
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.index.tree import running, walk
from dagfix_codemods.analysis.values.evaluate import resolve
from dagfix_codemods.analysis.values.kinds import call_does

_SHIFTS = (ast.RShift, ast.LShift)
_CHAINS = ("chain", "chain_linear", "cross_downstream")
#: A task's arguments that Airflow checks only with the whole DAG.
_CHECKED_LATE = ("executor", "is_setup", "is_teardown")


class _DoubtError(Exception):
    pass


def validation_doubt(module: Module, code: list[ast.stmt], dags: list[Dag]) -> Site | None:
    """The first piece of the code that builds these DAGs for which Airflow may reject one."""
    calls = [site for statement in code for site in calls_made(module, statement)]
    helpers = dict.fromkeys(filter(None, (callee(*site) for site in calls if not task_made(*site))))
    bodies = [(module, code), *((each.module, each.function.body) for each in helpers)]
    nodes = [Site(home, node) for home, body in bodies for statement in body for node in running(statement)]
    try:
        for dag in dags:
            _check_dag(dag)
        _check_order([edge for site in nodes for edge in _edges(*site)], nodes)
    except _DoubtError as doubt:
        return Site(*doubt.args)
    return None


def _check_dag(dag: Dag) -> None:
    inherited = dag.default_args
    if not inherited.complete or not inherited.items.keys().isdisjoint(_CHECKED_LATE):
        raise _DoubtError(dag.module, dag.node)
    for given in filter(None, map(dag.arguments.items.get, SCHEDULES)):
        home, node, _ = resolve(given)
        maker = home.qualified(node.func) if isinstance(node, ast.Call) else ""
        # `argument_faults` judges a literal.
        if not isinstance(node, (ast.Constant, ast.List)) and not maker.endswith((".timedelta", ".duration")):
            raise _DoubtError(given.module, given.node)


def _edges(module: Module, node: ast.AST) -> Iterator[tuple[Site, Site]]:
    """The edges that a node adds, between the calls that make tasks. Raises if it may do more to the DAG."""
    sides: list[ast.expr] = []
    match node:
        case ast.BinOp(left, ast.RShift(), right) | ast.BinOp(right, ast.LShift(), left):
            sides = [left, right]
        case ast.Call(ast.Attribute(left, "set_downstream"), [right]) | ast.Call(
            ast.Attribute(right, "set_upstream"), [left]
        ):
            sides = [left, right]
        case ast.Call(func, given) if module.qualified(func).startswith("airflow.") and (
            last_name(func) in _CHAINS
        ):
            if len(given) == 1 and isinstance(given[0], ast.Starred):
                raise _DoubtError(module, node)
            sides = given
        case ast.Call() if not _adds_no_fault(module, node):
            raise _DoubtError(module, node)
        case ast.AugAssign(_, ast.RShift() | ast.LShift()):
            raise _DoubtError(module, node)
        case ast.Attribute(_, name, ast.Store()) if not name.startswith("doc"):
            raise _DoubtError(module, node)
    for before, after in pairwise(sides):
        yield from product(_tasks(module, before), _tasks(module, after))


def _adds_no_fault(module: Module, call: ast.Call) -> bool:
    if task := task_made(module, call):
        return not any(map(task.may_get, _CHECKED_LATE))
    if target := callee(module, call):
        return not unknown_decorators(target.module, target.function)
    name = module.qualified(call.func)
    return name == DAG or (name != "builtins.setattr" and call_does(module, call) is not None)


def _tasks(module: Module, node: ast.AST) -> list[Site]:
    """The calls that make the tasks on one side of an edge."""
    match node:
        case ast.BinOp(_, operator, right) if isinstance(operator, _SHIFTS):
            return _tasks(module, right)
        case ast.List([_, *_] as items) | ast.Tuple(items):
            return [task for item in items for task in _tasks(module, item)]
        case ast.ListComp(ast.Call() as call) | (ast.Call() as call) if _makes_one_task(module, call):
            return [Site(module, call)]
        case ast.Name() if binding := binding_at(module, node):
            bound = module.parents[binding]
            if isinstance(bound, ast.Assign) and len(bound.targets) == 1 and bound.lineno < node.lineno:
                # A list may gain members wherever it is not just one side of an edge.
                users = (module.parents[read] for read in module.scopes.symbol_of[node].reads)
                if isinstance(bound.value, ast.Call) or all(isinstance(each, ast.BinOp) for each in users):
                    return _tasks(module, bound.value)
    raise _DoubtError(module, node)


def _makes_one_task(module: Module, call: ast.Call) -> bool:
    if task_made(module, call):
        return True
    target = callee(module, call)
    if target is None:
        return False
    results = [each.value for each in walk(target.function) if isinstance(each, ast.Return)]
    return all(isinstance(each, ast.Call) and task_made(target.module, each) for each in results)


def _check_order(edges: list[tuple[Site, Site]], nodes: list[Site]) -> None:
    upstream: defaultdict[Site, set[Site]] = defaultdict(set)
    # A result that is passed on is an edge too, always from an older task to a newer one.
    passes_results = any(_may_give_a_result(*site) for site in nodes)
    for before, after in edges:
        upstream[after].add(before)
        if passes_results and _end(before.node) >= _end(after.node):
            raise _DoubtError(*after)
    try:
        TopologicalSorter(upstream).prepare()
    except CycleError as cycle:
        raise _DoubtError(*cycle.args[1][0]) from None


def _may_give_a_result(module: Module, node: ast.AST) -> bool:
    task = task_made(module, node) if isinstance(node, ast.Call) else None
    return bool(task and task.function) or (isinstance(node, ast.Attribute) and node.attr == "output")


def _end(node: ast.expr) -> tuple[int, int]:
    return node.end_lineno or 0, node.end_col_offset or 0
