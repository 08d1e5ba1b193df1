"""Put together the facts about one installed operator class."""

from __future__ import annotations

import ast
import inspect
from typing import Any

from operator_table.constructors import Trace, Use, constructor_code, is_opaque
from operator_table.sources import (
    Function,
    attributes_of,
    called_name,
    is_name,
    methods,
    own_classes,
    parent,
    strings,
    walk,
)
from operator_table.trial import CONTAINERS, FRAGMENT, WHOLE, Trial

#: Read from the serialized DAG for the dependency view, and to clear tasks across DAGs.
_DEPENDENCY_FIELDS = {
    "external_dag_id",
    "external_task_group_id",
    "external_task_id",
    "external_task_ids",
    "trigger_dag_id",
}
#: Airflow calls these while it loads or serializes a DAG, or in place of running the task.
_BEFORE_RENDERING = {
    "expand_start_trigger_args",
    "get_serialized_fields",
    "operator_extra_links",
    "resolve_template_files",
}
#: The fact that each use earns a keyword, and the shapes of value for which that fact speaks.
_PROMISES = {
    Use.STORED: ("stored", WHOLE + FRAGMENT + CONTAINERS),
    Use.TESTED: ("stored_inside", FRAGMENT + CONTAINERS),
    Use.CONVERTED: ("stored_inside", FRAGMENT + CONTAINERS),
    Use.READ_IF_TEXT: ("stored_in_containers", CONTAINERS),
}
_RENDERERS = {"render_template", "render_templates", "render_template_fields", "_do_render_template_fields"}


def describe(operator: Any) -> dict[str, set[str]]:
    """The fields of `OperatorFacts`, and in `unbuilt` the rendered keywords that no trial confirmed."""
    code = constructor_code(operator)
    declared = _as_list(operator.template_fields)
    fields = set() if _replaces_template_fields(code) else set(declared)
    scheduling = _scheduling_keywords(operator)
    unrendered = fields & (scheduling | _DEPENDENCY_FIELDS | _read_before_rendering(operator, code))
    facts = {
        "template_fields": fields,
        "template_ext": set(_as_list(operator.template_ext)).union(
            *(strings(statement) for statement in _assignments(code, "template_ext"))
        ),
        "stored": set(),
        "stored_inside": set(),
        "stored_in_containers": set(),
        "read_unrendered": unrendered,
        "rerendered": fields & _rendered_again(operator, declared),
        "unbuilt": set(),
    }
    if is_opaque(code):
        return facts
    trial = Trial(operator)
    plainly_rendered = fields - unrendered
    constructors = [function for function in code if function.node.name == "__init__"]
    keywords = {name for function in constructors for name in function.parameters()}
    for keyword in keywords - scheduling - unrendered:
        trace = Trace(operator, code, keyword)
        # SparkSubmitOperator and a few more long kept `application` in a rendered `_application`.
        private = trace.attributes == {f"_{keyword}"} and f"_{keyword}" in plainly_rendered
        attribute = f"_{keyword}" if private else keyword
        # Any other attribute that is not rendered would keep the template as text.
        copies = trace.attributes - {attribute}
        if trace.use is Use.READ or attribute not in trace.attributes or not copies <= plainly_rendered:
            continue
        fact, shapes = _PROMISES[trace.use]
        survives = trial.survives(keyword, attribute, shapes) if attribute in plainly_rendered else None
        if survives or (survives is None and trace.use < Use.CONVERTED and not copies):
            facts[fact].add(keyword)
            if private:
                facts["template_fields"].add(keyword)
            if survives is None and attribute in plainly_rendered:
                facts["unbuilt"].add(keyword)
    return facts


def _as_list(declared: Any) -> list[str]:
    return [declared] if isinstance(declared, str) else list(declared or ())


def _assignments(code: list[Function], attribute: str) -> list[ast.AST]:
    nodes = (node for function in code for node in attributes_of("self", function.node))
    return [parent(node) for node in nodes if node.attr == attribute and isinstance(node.ctx, ast.Store)]


def _replaces_template_fields(code: list[Function]) -> bool:
    return any(not isinstance(node, ast.AugAssign) for node in _assignments(code, "template_fields"))


def _scheduling_keywords(operator: type) -> set[str]:
    """`queue`, `pool`, `poke_interval` and the rest, which are Airflow's and not the operator's."""
    bases = [cls for cls in operator.__mro__ if cls.__name__ in ("BaseOperator", "BaseSensorOperator")]
    constructors = [vars(cls)["__init__"] for cls in bases if "__init__" in vars(cls)]
    return {name for constructor in constructors for name in inspect.signature(constructor).parameters}


def _read_before_rendering(operator: Any, code: list[Function]) -> set[str]:
    if getattr(operator, "start_trigger_args", None) or _assignments(code, "start_trigger_args"):
        return set(operator.template_fields)
    names: set[str] = set()
    for method in _all_methods(operator):
        if method.node.name in _BEFORE_RENDERING:
            names |= strings(method.node) | {node.attr for node in attributes_of("self", method.node)}
    links = operator.operator_extra_links
    for link in () if isinstance(links, property) else links:
        for method in (method for cls in type(link).__mro__ for method in methods(cls)):
            # `persist` is called by the running task.
            if method.node.name != "persist":
                names |= _read_from_operator(method)
    return names


def _read_from_operator(method: Function) -> set[str]:
    names = {node.attr for name in ("operator", "task") for node in attributes_of(name, method.node)}
    for node in walk(method.node):
        if (
            isinstance(node, ast.Call)
            and called_name(node) == "getattr"
            and is_name(node.args[0], "operator")
        ):
            names |= strings(node)
    return names


def _rendered_again(operator: type, declared: list[str]) -> set[str]:
    names = {name for name in declared if declared.count(name) > 1}
    for method in _all_methods(operator):
        if method.node.name == "get_template_env":
            return set(declared)
        # This hook is how the fields of objects inside a field get their one rendering.
        if method.node.name == "_render_nested_template_fields":
            continue
        for node in walk(method.node):
            if isinstance(node, ast.Call) and _renders_arguments(node):
                named = {field.attr for first in node.args[:1] for field in attributes_of("self", first)}
                names |= named or set(declared)
    return names


def _renders_arguments(call: ast.Call) -> bool:
    passes_on = called_name(getattr(call.func, "value", call)) == "super"
    # EmailOperator renders the defaults that it takes from its connection.
    defaults = any(is_name(argument, "fields_to_re_render") for argument in call.args)
    return called_name(call) in _RENDERERS and not passes_on and not defaults


def _all_methods(operator: type) -> list[Function]:
    return [method for cls in own_classes(operator) for method in methods(cls)]
