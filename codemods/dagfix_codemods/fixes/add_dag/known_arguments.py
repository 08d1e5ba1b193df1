"""Whether each Airflow that the project may run on is known to take a DAG's or a task's arguments."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from dagfix_codemods.airflow.arguments import signature
from dagfix_codemods.airflow.context import CONTEXT_KEYS
from dagfix_codemods.airflow.names import DAG, DAG_DECORATOR
from dagfix_codemods.analysis.dags.dags import Dag
from dagfix_codemods.analysis.dags.tasks import Task
from dagfix_codemods.analysis.index.calls import (
    Callee,
    class_called,
    defaults,
    find_method,
    has_unpacked_arguments,
    last_name,
    lineage,
    parameter,
)
from dagfix_codemods.analysis.index.project import Module, Site
from dagfix_codemods.analysis.values.evaluate import resolve
from dagfix_codemods.analysis.values.steps import To, steps

#: The operator whose arguments each kind of `@task` takes.
_OPERATOR_OF = {
    "python": "PythonOperator",
    "bash": "BashOperator",
    "branch": "BranchPythonOperator",
    "short_circuit": "ShortCircuitOperator",
    "sensor": "PythonSensor",
    "virtualenv": "PythonVirtualenvOperator",
    "external_python": "ExternalPythonOperator",
    "docker": "DockerOperator",
    "kubernetes": "KubernetesPodOperator",
}
#: The decorator gives these to its operator, or takes them itself.
_FROM_DECORATOR = frozenset({"task_id", "python_callable", "bash_command", "multiple_outputs"})


def dag_doubts(dag: Dag) -> Iterator[str]:
    """Why Airflow may reject a DAG's arguments. Each reason completes "line N ..."."""
    given = dag.arguments
    if not given.complete or len(getattr(dag.node, "args", ())) > 1:
        yield "gives the DAG arguments that source does not show"
    yield from _keyword_doubts(dag.module, DAG_DECORATOR if dag.function else DAG, set(given.items))
    settings = dag.module.settings
    # From 2.8, a DAG that has no schedule needs no start date. From 3, nor does one with no catchup.
    is_old = any(version.minor is not None and version < (2, 8) for version in settings.airflow)
    needs_start = is_old or (dag.schedule is not None and settings.may_be(2))
    if needs_start and "start_date" not in (*given.items, *dag.default_args.items):
        yield "gives no `start_date`, which Airflow 2 needs here"


def _takes_context(signature: ast.arguments) -> bool:
    """Whether a task's signature stays valid once Airflow adds its defaults.

    Airflow gives each parameter that is named after a context key the default None, and no other.
    """
    given = defaults(signature)
    positional = [*signature.posonlyargs, *signature.args]
    is_optional = [arg in given or arg.arg in CONTEXT_KEYS for arg in positional]
    others = (value for arg, value in given.items() if arg.arg in CONTEXT_KEYS)
    return is_optional == sorted(is_optional) and all(ast.unparse(value) == "None" for value in others)


def base_operator(task: Task) -> str:
    """The dotted name of the outside class whose constructor gets a task's arguments."""
    return f"airflow.{_OPERATOR_OF.get(task.kind)}" if task.function else task.kind


def task_doubts(task: Task) -> Iterator[str]:
    module, given, operator = task.module, task.arguments, base_operator(task)
    chained = _chained_calls(module, task.call)
    if not given.complete or any(last_name(call.func) == "expand_kwargs" for call in chained):
        yield "gives the task arguments that source does not show"
    inherited = {name for dag in task.dags for name in dag.default_args.items}
    if task.function:
        keywords = given.items.keys() - _FROM_DECORATOR
        target = Callee(*task.function, bound=False)
        if not fits(task.call, target, CONTEXT_KEYS | _keywords_of(chained)):
            yield f"does not fit the parameters of `{target.function.name}`"
        if not _takes_context(target.function.args) or CONTEXT_KEYS & _keywords_of(chained):
            yield f"uses a name from the task's context in `{target.function.name}` as Airflow does not allow"
    else:
        keywords = given.items.keys() | _keywords_of(chained)
        if task.call.args:
            yield "gives an operator an argument with no name"
        for init in own_constructors(task):
            taking = init.node.args
            named = {arg.arg: arg for arg in (*taking.args[1:], *taking.kwonlyargs)}
            required = {name for name, arg in named.items() if arg not in defaults(taking)}
            if required - keywords - inherited or (not taking.kwarg and keywords - named.keys()):
                yield f"does not fit the parameters of `{init.module.parents[init.node].name}`"
            keywords = (keywords - named.keys()) | _keywords_passed_up(init)
    yield from _keyword_doubts(module, operator, keywords)
    supplied = keywords | inherited | (_FROM_DECORATOR if task.function else set())
    for version in module.settings.airflow:
        required = {"task_id", *signature(operator, version).required}
        yield from (f"does not give `{name}`" for name in sorted(required - supplied))
    if (function := given.items.get("python_callable")) and not _is_function(*resolve(function)[:2]):
        yield "gives a `python_callable` that may not be a function"


def fits(call: ast.Call, target: Callee, optional: frozenset[str] = frozenset()) -> bool:
    """Whether Python can bind a call's arguments to a function's parameters."""
    taking = target.function.args
    passed: list[int | str] = [*range(len(call.args)), *(each.arg for each in call.keywords if each.arg)]
    filled = {*defaults(taking), *(parameter(target, each) for each in passed)}
    named = [*[*taking.posonlyargs, *taking.args][target.bound :], *taking.kwonlyargs]
    lacking = [each for each in named if each not in filled and each.arg not in optional]
    return None not in filled and (has_unpacked_arguments(call) or not lacking)


def _keyword_doubts(module: Module, callee: str, keywords: set[str]) -> Iterator[str]:
    name = callee.rpartition(".")[2]
    for version in module.settings.airflow:
        known = signature(callee, version)
        if not known.taken:
            yield f"makes a task of a class that dagfix does not know on Airflow {version.major}"
        for keyword in sorted(keywords - known.taken):
            verb = "rejects" if known.rejects(keyword) else "may reject"
            yield f"gives `{name}` the argument `{keyword}`, which Airflow {version.major} {verb}"


def _chained_calls(module: Module, call: ast.Call) -> list[ast.Call]:
    """The `.partial()` and `.expand()` that a task's call is part of."""
    inner = getattr(call.func, "value", None)
    outer = [step.node for step in steps(module, call) if step.to is To.METHOD]
    found = [each for each in (inner, call, *outer) if isinstance(each, ast.Call)]
    return [each for each in found if last_name(each.func) in ("partial", "expand", "expand_kwargs")]


def _keywords_of(calls: Iterable[ast.Call]) -> set[str]:
    return {each.arg for call in calls for each in call.keywords if each.arg}


def own_constructors(task: Task) -> list[Site]:
    own = None if task.function else task.module.defined_as(class_called(task.call))
    return [init for each in (lineage(*own).own if own else ()) if (init := find_method([each], "__init__"))]


def _keywords_passed_up(init: Site) -> set[str]:
    calls = init.module.scopes.calls_in.get(init.node, ())
    return _keywords_of(call for call in calls if last_name(call.func) == "__init__")


def _is_function(module: Module, node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return module.qualified(node.func) == "functools.partial"
    return isinstance(node, ast.Lambda) or bool(module.defined_as(node) or module.qualified(node))
