"""The tasks that a DAG's `default_args` hands one of its values to."""

from __future__ import annotations

import ast

from dagfix_codemods.airflow.arguments import surely_rejects
from dagfix_codemods.airflow.names import DAG, DAG_DECORATOR
from dagfix_codemods.airflow.operators import is_scheduling_field
from dagfix_codemods.analysis.dags.operators import Operator, operator_of
from dagfix_codemods.analysis.dags.tasks import task_made, tasks_in
from dagfix_codemods.analysis.index.calls import argument, class_called, last_name, task_kind
from dagfix_codemods.analysis.index.project import Module, Project, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.timing.loading import policy_files
from dagfix_codemods.analysis.timing.when import MAYBE_PARSE, when
from dagfix_codemods.analysis.uses.attachments import possible_templates
from dagfix_codemods.analysis.values.kinds import call_does, kind_of
from dagfix_codemods.libraries.calls import Effect, Kind

#: Calls that a DAG file makes beside its tasks, and that add no task of their own.
_GRAPH_CALLS = (
    *("DAG", "dag", "task_group", "TaskGroup", "Variable.get", "Label", "Param", "Dataset", "Asset"),
    *("chain", "chain_linear", "cross_downstream"),
)
_GRAPH_METHODS = ("set_downstream", "set_upstream", "override", "as_setup", "as_teardown")


def takers(call: Site, key: object) -> list[tuple[Site, Operator]] | None:
    """Each task of the file that may take the key. None unless the call makes a DAG, and all are known."""
    module, node = call
    if module.qualified(node.func) not in (DAG, DAG_DECORATOR) or not isinstance(key, str):
        return None
    if is_scheduling_field(key) or not module.settings.at_least(2, 7) or not _is_self_contained(module):
        return None
    found = []
    for task in tasks_in(module):
        name = "airflow.PythonOperator" if task.function and task.kind == "python" else task.kind
        operator = operator_of(module, class_called(task.call))
        if not task.function and (operator is None or operator.own):
            return None
        if surely_rejects(name, key, module.settings.airflow) or (operator and argument(task.call, key)):
            continue
        if operator is None:
            return None
        found.append((Site(module, task.call), operator))
    return found or None


@remembered
def _is_self_contained(module: Module) -> bool:
    """Whether no other code can add a task to this file's DAGs, or read their `default_args`."""
    project = module.project
    if project.imports.edges_to(module.path) or policy_files(project):
        return False
    if project.containing(".default_args") or _is_read_by_a_template(project):
        return False
    early = (call for call in module.scopes.calls if when(module, call) & MAYBE_PARSE)
    return all(task_made(module, call) or _adds_no_task(module, call) for call in early)


def _adds_no_task(module: Module, call: ast.Call) -> bool:
    name = module.qualified(call.func)
    if name.startswith("airflow."):
        return name.endswith(tuple(f".{each}" for each in _GRAPH_CALLS)) or bool(task_kind(module, call))
    if own := module.defined_as(call.func):  # its calls are among this file's
        return own.module is module and isinstance(own.node, Def)
    if not name:
        receiver = kind_of(module, call.func.value) if isinstance(call.func, ast.Attribute) else None
        return receiver in (Kind.TEXT, Kind.DATA, Kind.LOGGER) or last_name(call.func) in _GRAPH_METHODS
    does = call_does(module, call)
    is_plain = (
        does is not None and does.effect is not Effect.WRITES and does.gives not in (Kind.FOREIGN, Kind.GRAPH)
    )
    return is_plain or name.startswith("kubernetes.client.")


def _is_read_by_a_template(project: Project) -> bool:
    def find() -> bool:
        return any(".default_args" in text for _, text in possible_templates(project))

    return project.attachment_fact("a template reads default_args", find)
