"""The places in a file that define a DAG, and what their arguments say."""

from __future__ import annotations

import ast
from typing import NamedTuple

from dagfix_codemods.airflow.config import may_catch_up_by_default, starts_paused
from dagfix_codemods.airflow.names import DAG, DAG_DECORATOR, canonical
from dagfix_codemods.analysis.index.calls import (
    decorator_name,
    find_method,
    last_name,
    lineage,
    operator_name,
    passed_to,
)
from dagfix_codemods.analysis.index.project import Module, Project, Site, mentions, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.uses.receivers import unresolved_attributes
from dagfix_codemods.analysis.values.evaluate import (
    Entries,
    Frame,
    Value,
    constant,
    entries,
    merge,
    resolve,
    string,
)
from dagfix_codemods.analysis.values.text import UNKNOWN
from dagfix_codemods.regex import regex

_DAG_CLASSES = (DAG, "cosmos.DbtDag", "cosmos.airflow.dag.DbtDag")
_EXTENDS_DAG = regex(r"class \w+\([^)]*\bDAG\b")
_POSITIONAL = ("dag_id", "description", "schedule")
SCHEDULES = ("schedule", "schedule_interval", "timetable")


class Dag(NamedTuple):
    module: Module
    #: The `DAG(...)` call, or the `@dag` decorator.
    node: ast.expr
    #: The function under the decorator.
    function: Def | None
    #: In a factory or a loop: which of the DAGs that it builds this is.
    frame: Frame = Value._field_defaults["frame"]

    @property
    def arguments(self) -> Entries:
        if not isinstance(self.node, ast.Call):
            return Entries({}, complete=True)
        call = Value(self.module, self.node, self.frame)
        found = _given_to(call) if self.frame else _given_outside_a_call(self.module, self.node)
        # A class of the project's own may pass on anything.
        return Entries(found.items, found.complete and not self.is_subclass)

    @property
    def head(self) -> ast.expr:
        """The expression that names `DAG` or `dag`, without the arguments."""
        return self.node.func if isinstance(self.node, ast.Call) else self.node

    def is_set_later(self, attribute: str) -> bool:
        """Whether the file touches that attribute of something that may be this DAG."""
        module = self.module
        made = (resolve(Value(module, node.value)) for node in unresolved_attributes(module, attribute))
        others = {dag.node for dag in dags_in(module)} - {self.node}
        return any(
            node not in others and not (isinstance(node, ast.Call) and operator_name(owner, node))
            for owner, node, _ in made
        )

    @property
    def is_subclass(self) -> bool:
        return self.function is None and self.module.defined_as(self.head) is not None

    def class_mentions(self, word: str) -> bool:
        """Whether a DAG class of the project's own may do something to an argument."""
        own = self.module.defined_as(self.head) if self.is_subclass else None
        return any(word in module.source.text_of(node) for module, node in (lineage(*own).own if own else ()))

    @property
    def default_args(self) -> Entries:
        given, complete = self.arguments
        return entries(given["default_args"]) if "default_args" in given else Entries({}, complete)

    def id(self, literals: list[str] | None = None) -> str:
        """The DAG's id, with UNKNOWN for the parts that source does not show."""
        given, complete = self.arguments
        if self.is_subclass and _may_change_id(self):
            return UNKNOWN
        if "dag_id" in given:
            return string(given["dag_id"], literals=literals)
        return self.function.name if self.function and complete else UNKNOWN

    @property
    def title(self) -> str:
        """The DAG's name in a message."""
        return title_of(self.id())

    def setting(self, name: str, default: object) -> object:
        """A literal argument's value, or UNKNOWN."""
        given, complete = self.arguments
        return constant(given[name]) if name in given else default if complete else UNKNOWN

    @property
    def schedule(self) -> str | None:
        """The schedule in words. None if it runs only when triggered, on every version of the project."""
        given, complete = self.arguments
        for name in SCHEDULES:
            if name in given:
                module, node, _ = resolve(given[name])
                if isinstance(node, ast.Constant):
                    return None if node.value is None else str(node.value)
                return " ".join(module.source.text_of(node).split())
        if not complete:
            return "a schedule that source does not show"
        return None if self.module.settings.at_least(3) else "Airflow 2's default, daily"

    @property
    def may_catch_up(self) -> bool:
        catchup = self.setting("catchup", may_catch_up_by_default(self.module.settings))
        return self.schedule is not None and bool(catchup)

    @property
    def may_start_unpaused(self) -> bool:
        paused = self.setting("is_paused_upon_creation", None)
        return not starts_paused(self.module.settings) if paused is None else paused is not True


def _given_to(call: Value) -> Entries:
    pairs: list[tuple[object, ast.expr]] = [
        (arg if isinstance(arg, ast.Starred) else name, arg)
        for name, arg in zip(_POSITIONAL, call.node.args, strict=False)
    ]
    return merge(call, pairs + [(k.arg, k.value) for k in call.node.keywords])


@remembered
def _given_outside_a_call(module: Module, call: ast.Call) -> Entries:
    return _given_to(Value(module, call))


def title_of(dag_id: str) -> str:
    return "a DAG with a computed id" if not dag_id.strip(UNKNOWN) else f'DAG "{shown_id(dag_id)}"'


def shown_id(dag_id: str) -> str:
    return dag_id.replace(UNKNOWN, "*")


@remembered
def dags_in(module: Module) -> list[Dag]:
    has_subclasses = _may_have_dag_classes(module.project)
    if not has_subclasses and not mentions(module, ("dag", "DAG", "Dag")):
        return []
    by_name = module.calls_by_name
    calls = [call for name in _DAG_CLASSES for call in by_name.get(name, ())]
    calls += (call for call in by_name.get("", ()) if has_subclasses and _is_own_dag_class(module, call.func))
    found = [Dag(module, call, None) for call in calls]
    for function in module.scopes.of:
        if isinstance(function, Def) and (decorator := dag_decorator(module, function)):
            found.append(Dag(module, decorator, function))
    return sorted(found, key=lambda dag: dag.node.lineno)


def dag_decorator(module: Module, function: Def) -> ast.expr | None:
    return next((d for d in function.decorator_list if decorator_name(module, d) == DAG_DECORATOR), None)


def _may_have_dag_classes(project: Project) -> bool:
    """Whether the project may subclass `DAG`. Most do not, which spares resolving each of their calls."""
    return project.fact("DAG classes", lambda: bool(project.search("DAG classes", _extends_dag)))


def _extends_dag(text: str) -> bool:
    return "DAG" in text and "class " in text and ("DAG as " in text or bool(_EXTENDS_DAG.search(text)))


def _is_own_dag_class(module: Module, node: ast.expr) -> bool:
    own = module.defined_as(node)
    return bool(own and isinstance(own.node, ast.ClassDef) and DAG in map(canonical, lineage(*own).outside))


def _may_change_id(dag: Dag) -> bool:
    """Whether a `DAG` subclass may alter the id: some constructor does not pass `dag_id` on as it is."""
    own = dag.module.defined_as(dag.head)
    assert own is not None
    for module, node in lineage(*own).own:
        if init := find_method([Site(module, node)], "__init__"):
            name = module.scopes.of[init.node].symbols.get("dag_id")
            if name is None:
                passed_on = len(init.node.args.args) == 1 and "dag_id" not in module.source.text_of(init.node)
            else:
                passed = (passed_to(module, read) for read in name.reads)
                passed_on = len(name.bindings) == 1 and any(
                    p and last_name(p[0].func) == "__init__" for p in passed
                )
            if not passed_on:
                return True
    return False
