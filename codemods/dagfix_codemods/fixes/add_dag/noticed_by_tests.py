"""Whether a test may fail once a file has one more DAG.

It cannot if each use of a DagBag, or of a module's namespace, is known to hold with that DAG in it.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import partial
from posixpath import basename

from dagfix_codemods.analysis.dags.dags import Dag
from dagfix_codemods.analysis.effects.instruments import airflow_internals_in_tests
from dagfix_codemods.analysis.index.calls import argument, callee, last_name
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.project_tests import (
    bags_made,
    project_test,
    tests_mentioning,
    tests_reaching,
)
from dagfix_codemods.analysis.uses.reached_by_tests import may_reach
from dagfix_codemods.analysis.uses.started_programs import programs_started
from dagfix_codemods.analysis.uses.suite_flow import next_holders, reads_of_target
from dagfix_codemods.analysis.values.evaluate import known_text, resolve
from dagfix_codemods.analysis.values.steps import At, Step, To, steps, trace
from dagfix_codemods.analysis.values.text import UNKNOWN, may_equal

_LISTERS = ("builtins.vars", "builtins.dir", "inspect.getmembers")
_SAME_MEMBERS = ("builtins.list", "builtins.set", "builtins.sorted", "builtins.tuple", "builtins.dict")
_CHECKS_CYCLES = ("check_cycle", "test_cycle")
#: These pass for any DAG that loads, and only report the rest.
_PASS = ("isinstance", "assertIsInstance", "assertIsNotNone", "assertTrue", "print", *_CHECKS_CYCLES)
_COLLECTS = ("append", "add")


class _Held(Enum):
    BAG = auto()
    #: DAGs or their ids, with the new one among them.
    DAGS = auto()
    #: What may be the new DAG, or its id.
    DAG = auto()
    #: How many there are, which can only grow.
    COUNT = auto()
    #: What is still true, or not empty, with the new DAG.
    ENOUGH = auto()


#: unittest's checks that still hold, with the position of the argument and what it is.
_ASSERTIONS = (
    ("assertGreater", 0, _Held.COUNT),
    ("assertGreaterEqual", 0, _Held.COUNT),
    ("assertIn", 1, _Held.DAGS),
)


def noticed_by_a_test(module: Module, dags: list[Dag]) -> Site | None:
    """Where a test checks something that may no longer hold once `module` has these DAGs."""
    project = module.project
    bagging = filter(None, (project_test(project, path) for path in tests_mentioning(project, "DagBag")))
    starts = [(test, site, _Held.BAG) for test in bagging for site in test.bags]
    for test in tests_reaching(project, module.path, "vars", "dir", "getmembers", "__dict__"):
        if test.may_hold(module.path):
            starts += ((test, site, _Held.DAGS) for site in test.select(_namespaces))
    for test, site, held in starts:
        if held is _Held.BAG and last_name(site.node.func) != "DagBag":
            held = _Held.DAG
        for found in trace([At(*site, held)], partial(_advance, test.modules, dags)):
            return found
    return next(_other_loads(module), None)


def _other_loads(module: Module) -> Iterator[Site]:
    """Where a test may have the DAGs loaded out of its own sight: by a program, by Airflow or by a helper."""
    project = module.project
    for site, command in programs_started(project):
        # A script may hold checks of its own, and fail by them.
        only_loads = "airflow" in map(basename, command[:3]) or basename(command[-1]) == basename(module.path)
        if not (only_loads and _must_only_succeed(*site)):
            yield site
    yield from airflow_internals_in_tests(project)
    for helper in project.live_modules(project.containing("DagBag")):
        if (bags := bags_made(helper)) and (tests := list(tests_reaching(project, helper.path, ""))):
            places = [Site(helper, bag) for bag in bags]
            yield from places if any(t.runs(helper.path) and may_reach(t, places) for t in tests) else ()


def _must_only_succeed(module: Module, start: ast.Call) -> bool:
    """Whether a test sends a program's output nowhere, and uses no more of its result than the status."""
    if argument(start, "stdout") or any(mark in module.source.text_of(start) for mark in "|>"):
        return False
    step = steps(module, start)[0]
    holders = next_holders(module, step, [module]) if step.to is not To.ATTRIBUTE else [Site(module, start)]
    return holders is not None and all(
        last_name(home.parents[node]) in ("returncode", "check_returncode") or _is_message(home, node)
        for home, node in holders
    )


def _is_message(module: Module, node: ast.AST) -> bool:
    return any(
        isinstance(above, ast.Assert) and part is above.msg for above, part in _ancestors(module, node)
    )


def _namespaces(module: Module) -> list[ast.expr]:
    calls = (call for name in _LISTERS for call in module.calls_by_name.get(name, ()))
    return [*calls, *module.scopes.attributes.get("__dict__", ())]


def _advance(suite: list[Module], dags: list[Dag], at: At[_Held], step: Step) -> Iterable[At[_Held] | Site]:
    """Takes one step with a value. A `Site` is a use that is not known to hold."""
    module, held = at.module, at.held
    if _holds(at, dags):
        return []
    holders: list[Site] | None = [Site(module, step.node)]
    match held, step:
        case _Held.BAG, Step(To.ATTRIBUTE | To.METHOD, _, "import_errors" | "dag_folder" | "collect_dags"):
            return []
        case _Held.BAG, Step(To.ATTRIBUTE | To.METHOD, _, "dags" | "dag_ids" | "process_file"):
            held = _Held.DAGS
        case _Held.BAG, Step(To.METHOD, _, "size"):
            held = _Held.COUNT
        case _Held.DAG, Step(To.KEY, ast.Subscript(ast.Attribute(_, "dags"))):
            return []  # the item is followed from the bag
        case _Held.DAG, Step(To.ATTRIBUTE, _, "dag_id"):
            held = _Held.ENOUGH
        case (_Held.BAG, Step(To.METHOD, call, "get_dag")) | (_Held.DAGS, Step(To.METHOD, call, "get")):
            if not _may_be_new(module, argument(call, "dag_id", 0), dags):
                return []
            held = _Held.DAG
        case _Held.DAGS, Step(To.ITEM, item):
            if not _may_be_new(module, item.slice, dags):
                return []
            held = _Held.DAG
        case _Held.DAGS, Step(To.METHOD, _, "values" | "items" | "keys"):
            pass
        case _Held.DAGS, Step(To.LOOPED, target):
            return _in_loop(module, target, suite)
        case _Held.DAG, Step(To.CONTAINER):
            held = _Held.DAGS
        case _Held.DAG, Step(To.METHOD, _, "test_cycle" | "check_cycle" | "validate"):
            return []
        case _Held.DAG, Step(To.ATTRIBUTE, _, str(name)) if all(_is_given(dag, name) for dag in dags):
            held = _Held.ENOUGH
        case _, Step(To.ARGUMENT, ast.Call(func) as call):
            if target := callee(module, call):
                is_own = target.module in suite
                holders = reads_of_target(target.module, target.function.args, suite) if is_own else None
            elif last_name(func) in _PASS or (held is _Held.DAG and last_name(func) == "get_dag"):
                return []
            elif module.qualified(func) == "builtins.len" and held is not _Held.DAG:
                held = _Held.COUNT if held is _Held.DAGS else held
            elif module.qualified(func) == "builtins.all" and held is _Held.DAGS:
                held = _Held.ENOUGH
            elif module.qualified(func) not in _SAME_MEMBERS:
                holders = None
        case _, Step(To.ASSIGNED, ast.Tuple() | ast.List()):
            holders = None  # it takes so many, and no more
        case _:
            holders = next_holders(module, step, suite)
    return [at.site] if holders is None else [At(*each, held) for each in holders]


def _holds(at: At[_Held], dags: list[Dag]) -> bool:
    """Whether the code round a value only asks for something that the new DAG cannot take away."""
    module, node = at.site
    if _is_message(module, node):
        return True
    user = module.parents[node]
    if isinstance(user, ast.Call) and node in user.args:
        place = last_name(user.func), user.args.index(node), at.held
        return place in _ASSERTIONS
    asked = module.parents[user] if isinstance(user, ast.Compare) else user
    is_all = isinstance(asked, ast.GeneratorExp) and _taker(module, asked) == "builtins.all"
    match user if is_all or isinstance(asked, ast.Assert) else None:
        case ast.Assert() | ast.GeneratorExp() | ast.Compare(_, [ast.IsNot()], [ast.Constant(None)]):
            return True
        case ast.Compare(left, [how], [ast.Constant(int(bound))]) if left is node:
            is_any = (type(how), bound) in ((ast.Gt, 0), (ast.GtE, 1), (ast.NotEq, 0))
            is_least = at.held is _Held.COUNT and isinstance(how, (ast.Gt, ast.GtE))
            return is_any or is_least
        case ast.Compare(left, [ast.In() | ast.NotIn() as how], [right]) if right is node:
            return at.held is _Held.DAGS and (isinstance(how, ast.In) or not _may_be_new(module, left, dags))
    return False


def _taker(module: Module, node: ast.AST) -> str:
    call = module.parents[node]
    return module.qualified(call.func) if isinstance(call, ast.Call) else ""


def _in_loop(module: Module, target: ast.expr, suite: list[Module]) -> list[At[_Held] | Site]:
    """What a loop over the DAGs gives: each of them, and whatever else shows how often it turns."""
    loop = module.parents[target]
    found: list[At[_Held] | Site] = [At(*each, _Held.DAG) for each in reads_of_target(module, target, suite)]
    if isinstance(loop, ast.comprehension):
        return [*found, At(module, module.parents[loop], _Held.DAGS)]
    kept = (each for each in walk(loop) if isinstance(each, ast.AugAssign) or last_name(each) in _COLLECTS)
    return [*found, *(Site(module, each) for each in kept)]


def _ancestors(module: Module, node: ast.AST) -> Iterable[tuple[ast.AST, ast.AST]]:
    while not isinstance(node, ast.stmt):
        yield module.parents[node], node
        node = module.parents[node]


def _may_be_new(module: Module, asked: ast.expr | None, dags: list[Dag]) -> bool:
    text = known_text(module, asked) if asked else UNKNOWN
    return UNKNOWN in text or any(may_equal(dag.id(), text) for dag in dags)


def _is_given(dag: Dag, name: str) -> bool:
    """Whether a DAG keeps an argument of this name as it is, and source shows that it is not empty."""
    given = dag.arguments.items.get(name) if name in ("tags", "description", "doc_md") else None
    match resolve(given).node if given else None:
        case ast.List([ast.Constant(), *_]) | ast.Set([ast.Constant(), *_]):
            return True
        case ast.Constant(str(text)):
            return bool(text)
    return False
