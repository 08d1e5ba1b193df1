"""What is wrong with the arguments of one call: of a DAG, an operator, `@task` or `Variable`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.airflow import argument_values as facts
from dagfix_codemods.airflow.arguments import BASE_OPERATOR, signature
from dagfix_codemods.airflow.names import DAG, DAG_DECORATOR, VARIABLE_GET, is_operator_name
from dagfix_codemods.analysis.dags.dags import Dag, dags_in
from dagfix_codemods.analysis.dags.faults import Fault, Stage
from dagfix_codemods.analysis.dags.invalid_schedules import schedule_faults
from dagfix_codemods.analysis.dags.invalid_values import (
    callable_faults,
    dag_value_faults,
    expand_faults,
    group_id_faults,
    task_value_faults,
)
from dagfix_codemods.analysis.dags.operators import own_operator
from dagfix_codemods.analysis.dags.tasks import Task, tasks_in
from dagfix_codemods.analysis.dags.unknown_arguments import TASK_DECORATOR, own_keywords, unknown_keywords
from dagfix_codemods.analysis.index.calls import (
    argument,
    class_called,
    has_unpacked_arguments,
    last_name,
    operator_name,
)
from dagfix_codemods.analysis.index.project import Module
from dagfix_codemods.analysis.values.evaluate import Value, merge
from dagfix_codemods.analysis.values.literal_types import literal_type

_VARIABLE_SET = "airflow.Variable.set"
_GROUP = "airflow.TaskGroup"
_BY_NAME = (_GROUP, DAG, DAG_DECORATOR, "airflow.task", VARIABLE_GET, _VARIABLE_SET)


def checked_calls(module: Module) -> Iterator[ast.Call]:
    """The calls in which `argument_faults` may find something."""
    for name, calls in module.calls_by_name.items():
        if name in _BY_NAME or is_operator_name(name.removesuffix(".partial")):
            yield from calls
        elif not name:
            yield from (call for call in calls if argument(call, "task_id") or _expands(module, call))


def argument_faults(call: Value) -> Iterator[Fault]:
    """The faults in a call's arguments. The caller checks which apply to the project's versions."""
    module, node, _ = call
    name = module.qualified(node.func)
    if name in (DAG, DAG_DECORATOR):
        yield from _of_dag(call, name)
    elif name == "airflow.task":
        given = _given(call)
        yield from unknown_keywords("@task", TASK_DECORATOR[0], given, TASK_DECORATOR[1])
        yield from task_value_faults(given)
    elif name == _GROUP:
        group_id = argument(node, "group_id", 0)
        if group_id and not (argument(node, "prefix_group_id", 1) or has_unpacked_arguments(node)):
            yield from group_id_faults(call.at(group_id))
    elif _expands(module, node):
        yield from expand_faults(_given(call))
    elif name == VARIABLE_GET:
        yield from _of_variable_get(call)
    elif name == _VARIABLE_SET:
        yield from _of_variable_set(call)
    elif operator := operator_name(module, node):
        yield from _of_operator(call, operator)


def _expands(module: Module, call: ast.Call) -> bool:
    match call.func:
        case ast.Attribute(ast.Call(ast.Attribute(_, "partial")) as partial, "expand"):
            return bool(operator_name(module, partial))
    return False


def _given(call: Value) -> dict[str, Value]:
    """The keywords that are surely passed. A dict that is changed later may have lost its own."""
    unpacked = merge(call, [(each.arg, each.value) for each in call.node.keywords])
    return (
        unpacked.items
        if unpacked.complete
        else {k.arg: call.at(k.value) for k in call.node.keywords if k.arg}
    )


def _of_dag(call: Value, name: str) -> Iterator[Fault]:
    module, node, frame = call
    dag = next((each._replace(frame=frame) for each in dags_in(module) if each.node is node), None)
    if dag is None:
        return
    given = _given(call)
    yield from unknown_keywords(f"{'@' * bool(dag.function)}{last_name(node.func)}", name, given)
    if len(node.args) > 1 and not has_unpacked_arguments(node):
        message = "only `dag_id` can be passed by position"
        yield Fault(call.at(node.args[1]), "position", message, "name the others", facts.FROM_3.include)
    if node.args and not isinstance(node.args[0], ast.Starred):
        given["dag_id"] = call.at(node.args[0])
    if dag.function and "dag_id" in given and not dag.id():
        del given["dag_id"]  # The function's name takes its place.
    yield from dag_value_faults(given)
    yield from schedule_faults(dag, given)
    yield from _of_default_args(dag)


def _of_default_args(dag: Dag) -> Iterator[Fault]:
    defaults, complete = dag.default_args
    for fault in task_value_faults(defaults) if complete else ():
        tasks = [task for task in tasks_in(dag.module) if dag.node in (each.node for each in task.dags)]
        # The DAG reads its dates and `params` from there. The rest reach Airflow only through a task.
        if fault.subject.startswith(("start_date", "end_date", "params")):
            yield fault
        elif not tasks or any(fault.subject not in task.arguments.items for task in tasks):
            yield fault._replace(needs_a_task=not tasks)


def _of_operator(call: Value, operator: str) -> Iterator[Fault]:
    module, node, _ = call
    head = class_called(node)
    given, own = _given(call), module.defined_as(head)
    also = own_keywords(*own) if own else frozenset()
    if also is not None and operator.startswith("airflow."):
        yield from unknown_keywords(last_name(head), operator, given, also)
        # An argument that the class names itself may be converted before Airflow sees it.
        yield from task_value_faults({name: value for name, value in given.items() if name not in also})
    if own:
        yield from _reserved_fields(call, *own)
    elif head is node.func and not node.args and not has_unpacked_arguments(node):
        yield from _missing(Task(module, node, operator), call)
        if operator.startswith("airflow.") and "python_callable" in given:
            yield from callable_faults(given["python_callable"])


def _missing(task: Task, call: Value) -> Iterator[Fault]:
    module, given = task.module, {each.arg for each in task.call.keywords}
    signatures = [signature(task.kind, version) for version in module.settings.airflow]
    if not all(each.possible for each in signatures):
        return
    required = (
        frozenset.intersection(*(each.required for each in signatures)) | {"task_id"} & signatures[0].taken
    )
    for name in sorted(required - given):
        # In a function, the task may be made for a DAG or a group whose `default_args` are out of sight.
        function = module.scopes.function(task.call)
        in_sight = task.dags and all(
            d.default_args.complete and function in (None, d.function) for d in task.dags
        )
        if in_sight and "task_group" not in given and not task.may_get(name):
            yield Fault(call, name, f"`{last_name(task.call.func)}` needs the argument `{name}`", "pass it")


def _reserved_fields(call: Value, home: Module, definition: ast.ClassDef) -> Iterator[Fault]:
    if (operator := own_operator(home, definition)) is None:
        return
    versions = call.module.settings.airflow
    for field in sorted(operator.template_fields - {facts.TEMPLATED_BASE_FIELD}):
        failing = frozenset(
            version
            for version in filter(facts.RESERVED_FIELDS_CHECKED.include, versions)
            if field in signature(BASE_OPERATOR, version).taken
        )
        if failing:
            message = f"`{field}` is an argument of every operator, so `{definition.name}` cannot template it"
            remedy = f"take it out of `template_fields`, at {home.path}:{definition.lineno}"
            yield Fault(call, field, message, remedy, failing.__contains__, Stage.SERIALIZE)


def _of_variable_get(call: Value) -> Iterator[Fault]:
    spellings = [str(name) for name in call.module.meanings(call.node.func)]
    for home, right, wrong in (
        ("airflow.sdk", "default", "default_var"),
        ("airflow.models", "default_var", "default"),
    ):
        if (value := argument(call.node, wrong)) and all(name.startswith(f"{home}.") for name in spellings):
            message = f"the `Variable.get` of `{home}` takes no argument `{wrong}`"
            yield Fault(call.at(value), wrong, message, f"rename it to `{right}`")


def _of_variable_set(call: Value) -> Iterator[Fault]:
    node = call.node
    value, is_json = argument(node, "value", 1), argument(node, "serialize_json", 3)
    if value and not is_json and literal_type(call.at(value)) in ("int", "float", "bool", "list", "dict"):
        remedy = "pass a string, or `serialize_json=True`"
        yield Fault(
            call.at(value), "value", "`Variable.set` takes only a string", remedy, facts.FROM_3.include
        )
