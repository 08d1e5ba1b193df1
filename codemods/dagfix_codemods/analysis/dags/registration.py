"""Which DAGs a file builds when it is imported, and whether Airflow gets to see each.

`with DAG(...)` and a called `@dag` register themselves. Any other DAG must end up in a global.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from enum import Enum, auto
from functools import partial
from itertools import islice
from typing import NamedTuple

from dagfix_codemods.airflow.config import may_auto_register
from dagfix_codemods.analysis.dags.dags import Dag, dag_decorator, dags_in
from dagfix_codemods.analysis.index.calls import callee, last_name, operator_name, parameter
from dagfix_codemods.analysis.index.control_flow import (
    binding_at,
    in_loop,
    is_conditional,
    start_of,
    surely_precedes,
)
from dagfix_codemods.analysis.index.project import Module, Project, Site, assume, remembered
from dagfix_codemods.analysis.index.scopes import Function
from dagfix_codemods.analysis.timing.loading import (
    loads,
)
from dagfix_codemods.analysis.timing.when import never_runs_in_airflow
from dagfix_codemods.analysis.values.evaluate import Frame, Value, called_with, turns
from dagfix_codemods.analysis.values.steps import At, Step, To, trace
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.libraries.calls import Kind, function_does, method_does
from dagfix_codemods.libraries.packages import is_standard

_MAX_CALL_DEPTH = 6
#: The last of these stands for all the rest, so it may have any id.
_MAX_DAGS = 2000


class Loss(Enum):
    """Why a DAG that is built reaches no global."""

    DISCARDED = auto()
    LOCAL = auto()
    IN_CONTAINER = auto()
    LAST_OF_LOOP = auto()
    REBOUND = auto()


class Lost(NamedTuple):
    why: Loss
    #: The last that is seen of it: a name that is bound, or an expression that is thrown away.
    site: Site


class Built(NamedTuple):
    dag: Dag
    id: str
    #: The calls that lead to it from the file's top level. The last gives the DAG object.
    calls: tuple[Site, ...]
    #: None if it registers, or may.
    lost: Lost | None

    @property
    def entry(self) -> ast.expr:
        """The node in this file that builds the DAG: its definition, or a call that leads to another file."""
        module, first = self.calls[0]
        direct = self.dag.module is module and len(self.calls) == 1
        return self.dag.node if direct else first

    @property
    def is_conditional(self) -> bool:
        return any(is_conditional(*call) for call in self.calls)

    @property
    def registers_itself(self) -> bool:
        """Whether Airflow registers the DAG with no global, even while another file imports this one."""
        module, node = self.calls[-1]
        return _registers_itself(self.dag) and (
            self.dag.function is not None or isinstance(module.parents[node], ast.withitem)
        )


@remembered
def built_by(module: Module) -> list[Built]:
    """The DAGs that a file's top level builds, with those of the factories that it calls."""
    own = dags_in(module)
    if not imports_builder(module.project, module.path) and all(map(_is_plain, own)):
        found = [built for dag in own for built in _plain(dag)]
    else:
        found = list(islice(_walk(module, None, {}, ()), _MAX_DAGS))
        found[_MAX_DAGS - 1 :] = [last._replace(id=UNKNOWN) for last in found[_MAX_DAGS - 1 :]]
    # Of a loop that we could unroll, we know which DAG is the last, and stays.
    last = {each.lost: each for each in found if each.lost and each.lost.why is Loss.LAST_OF_LOOP}
    stays = [each for each in last.values() if UNKNOWN not in each.id]
    return [each._replace(lost=None) if any(each is kept for kept in stays) else each for each in found]


def is_built_often(dag: Dag) -> bool:
    """Whether one definition gives several DAGs, in a loop or in a factory."""
    module = dag.module
    if in_loop(module, dag.node):
        return True
    calls = [built.calls[0] for built in built_by(module) if built.dag.node is dag.node]
    return len(calls) > 1 or any(in_loop(*call) for call in calls)


def outside_builder(module: Module) -> ast.Call | None:
    """A top-level call that lets a library, such as dag-factory, build DAGs that source does not show."""
    for call in module.scopes.calls_in.get(None, ()):
        passed = (*call.args, *(keyword.value for keyword in call.keywords))
        takes_globals = any(
            isinstance(arg, ast.Call) and module.qualified(arg.func) == "builtins.globals" for arg in passed
        )
        name = module.qualified(call.func)
        generates = name.startswith(("dagfactory.load_", "gusty.create_dag"))
        if (generates or (takes_globals and not _only_reads(name, call))) and not never_runs_in_airflow(
            module, call
        ):
            return call
    return None


def _only_reads(name: str, call: ast.Call) -> bool:
    if name:
        return is_standard(name) or name.startswith("builtins.") or function_does(name) is not None
    return method_does(Kind.DATA, last_name(call.func)) is not None


def _is_plain(dag: Dag) -> bool:
    """Whether a DAG is built at the top level with no factory, which spares a walk through the calls."""
    scopes = dag.module.scopes
    nodes = [dag.node, *(scopes.symbol_of[dag.function].reads if dag.function else ())]
    return all(scopes.function(node) is None for node in nodes)


def _plain(dag: Dag) -> Iterator[Built]:
    module = dag.module
    calls = [dag.node]
    if dag.function:
        reads = module.scopes.symbol_of[dag.function].reads
        calls = [
            module.parents[read] for read in reads if getattr(module.parents[read], "func", None) is read
        ]
    for call in calls:
        assert isinstance(call, ast.Call)
        if dag.function is None or _decorated(module, call) == dag:
            yield from _at_call(module, call, {}, ())


def imports_builder(project: Project, path: str) -> bool:
    return project.fact(
        ("imports a builder", path), lambda: any(map(project.layout.defines_dag, loads(project, path)))
    )


def _walk(module: Module, function: Function | None, frame: Frame, way: tuple[Site, ...]) -> Iterator[Built]:
    for call in module.scopes.calls_in.get(function, ()):
        yield from _at_call(module, call, frame, way)


def _at_call(module: Module, call: ast.Call, frame: Frame, way: tuple[Site, ...]) -> Iterator[Built]:
    dag = _constructors(module).get(call) or _decorated(module, call)
    target = None if dag else callee(module, call)
    if not (dag or (target and may_build(target.module, target.function))):
        return
    here = Site(module, call)
    if never_runs_in_airflow(module, call) or here in way:
        return
    if len(way) > _MAX_CALL_DEPTH:
        yield from _past_the_bound(here, way)
        return
    for turn in turns(Value(module, call, frame)):
        if dag:
            one = dag._replace(frame=turn)
            yield Built(one, one.id(), (*way, here), _lost(one, (*way, here)))
        elif target:
            inner = called_with(Value(module, call, turn), target)
            yield from _walk(target.module, target.function, inner, (*way, here))


def _past_the_bound(start: Site, way: tuple[Site, ...]) -> Iterator[Built]:
    """Each definition that a call leads to, once, with no regard to arguments. It may register."""
    todo, seen = [start], set()
    for module, call in todo:
        if dag := _constructors(module).get(call) or _decorated(module, call):
            yield Built(dag, dag.id(), (*way, Site(module, call)), None)
        elif (target := callee(module, call)) and target.function not in seen and may_build(*target[:2]):
            seen.add(target.function)
            todo += (
                Site(target.module, each) for each in target.module.scopes.calls_in.get(target.function, ())
            )


@remembered
def _constructors(module: Module) -> dict[ast.AST, Dag]:
    return {dag.node: dag for dag in dags_in(module) if dag.function is None}


def _decorated(module: Module, call: ast.Call) -> Dag | None:
    binding = binding_at(module, call.func) if isinstance(call.func, ast.Name) else None
    own = Site(module, binding) if isinstance(binding, ast.FunctionDef) else module.defined_as(call.func)
    decorator = own and isinstance(own.node, ast.FunctionDef) and dag_decorator(*own)
    return Dag(own.module, decorator, own.node) if own and decorator else None


@remembered
def may_build(module: Module, function: Function) -> bool:
    project = module.project
    if not (project.layout.defines_dag(module.path) or imports_builder(project, module.path)):
        return False
    assume(may_build, module, function, False)
    return any(
        call in _constructors(module)
        or _decorated(module, call)
        or ((target := callee(module, call)) and may_build(target.module, target.function))
        for call in module.scopes.calls_in.get(function, ())
    )


def _registers_itself(dag: Dag) -> bool:
    return may_auto_register(dag.module.settings) and dag.setting("auto_register", True) is not False


class _Held(NamedTuple):
    #: The calls that the DAG has yet to be returned through.
    way: tuple[Site, ...]
    in_container: bool = False


#: A place to follow the DAG to, a place that loses it, or None for one where it may register.
_Outcomes = Iterator[At[_Held] | Lost | None]


def _lost(dag: Dag, calls: tuple[Site, ...]) -> Lost | None:
    """Why a DAG object reaches no global, if it does not. Where it cannot be followed, it may register."""
    auto = _registers_itself(dag)
    if dag.is_subclass or (dag.function and auto):
        return None
    losses: list[Lost] = []
    outcome: Lost | None
    for outcome in trace([At(*calls[-1], _Held(calls[:-1]))], partial(_advance, calls[0].module, auto)):
        if outcome is None:
            return None
        losses.append(outcome)
    # What a caller does with the returned DAG says more than that it once was a local.
    further = (each for each in losses if each.site.module.scopes.function(each.site.node) is None)
    first = next(iter(losses), None)
    return next(further, first) if first and first.why is Loss.LOCAL else first


def _advance(file: Module, auto: bool, at: At[_Held], step: Step) -> _Outcomes:
    module, _, (way, boxed) = at
    dropped = Lost(Loss.IN_CONTAINER if boxed else Loss.DISCARDED, at.site)
    match step:
        case Step(To.DROPPED):
            yield dropped
        case Step(To.ENTERED, target) if not auto:
            yield from _assigned(file, at, target) if target else [dropped]
        case Step(To.ASSIGNED, target):
            yield from _assigned(file, at, target)
        case Step(To.RETURNED, function) if way and not isinstance(function, ast.Lambda):
            yield At(*way[-1], _Held(way[:-1], boxed))
        case Step(To.CONTAINER, ast.List() | ast.ListComp() | ast.Dict() | ast.DictComp() as container):
            yield At(module, container, _Held(way, in_container=True))
        case Step(To.METHOD, _, "append") | Step(To.OVERWRITTEN, ast.Subscript()) if boxed:
            yield dropped
        case _ if boxed:
            yield None
        case Step(To.ATTRIBUTE | To.METHOD | To.OVERWRITTEN) | Step(_, ast.Compare() | ast.JoinedStr()):
            yield dropped
        case Step(To.ARGUMENT, call, "dag") if operator_name(module, call) or _is_airflows(module, call):
            yield dropped
        case Step(To.ARGUMENT, ast.Call(ast.Attribute(container, "append"))):
            yield from _put_into(file, at, container)
        case Step(To.ARGUMENT, call, int() | str() as passed_as) if helper := callee(module, call):
            signature, landing = helper.function.args, parameter(helper, passed_as)
            yield None if landing in (None, signature.vararg, signature.kwarg) else dropped
            yield from _reads(helper.module, landing, _Held((*way, Site(module, call)))) if landing else ()
        case _:
            yield None


def _assigned(file: Module, at: At[_Held], target: ast.AST) -> _Outcomes:
    module, _, held = at
    if isinstance(target, ast.Subscript):
        yield from _put_into(file, at, target.value)
        return
    if not isinstance(target, ast.Name):
        yield None
        return
    if module.scopes.symbol_of[target].scope is not module.scopes.top:
        why: Loss | None = Loss.IN_CONTAINER if held.in_container else Loss.LOCAL
    elif module is not file or module.scopes.function(target):
        why = None
    else:
        why = Loss.IN_CONTAINER if held.in_container else _overwritten(module, target)
    yield Lost(why, Site(module, target)) if why else None
    yield from _reads(module, target, held)


def _put_into(file: Module, at: At[_Held], container: ast.expr) -> _Outcomes:
    binding = binding_at(at.module, container) if isinstance(container, ast.Name) else None
    if binding and isinstance(at.module.assigned_to(binding), (ast.List, ast.Dict)):
        yield from _assigned(file, at._replace(held=at.held._replace(in_container=True)), binding)
    else:
        yield None


def _reads(module: Module, binding: ast.AST, held: _Held) -> Iterator[At[_Held]]:
    symbol = module.scopes.symbol_of[binding]
    for read in symbol.reads:
        if binding_at(module, read) in (binding, None):
            is_near = module.scopes.scope(read) is symbol.scope and len(held.way) <= _MAX_CALL_DEPTH
            yield At(module, read, held if is_near else held._replace(way=()))


def _is_airflows(module: Module, call: ast.Call) -> bool:
    return module.qualified(call.func).startswith("airflow.")


def _overwritten(module: Module, name: ast.Name) -> Loss | None:
    scopes = module.scopes
    if in_loop(module, name):
        return Loss.LAST_OF_LOOP
    later = [b for b in scopes.symbol_of[name].bindings if start_of(b) > start_of(name)]
    sure = (b for b in later if not scopes.function(b) and surely_precedes(module, scopes.statement(b), name))
    return Loss.REBOUND if any(sure) else None
