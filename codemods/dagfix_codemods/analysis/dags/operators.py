"""Which fields of an operator Airflow renders, for its own classes and the project's."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple, cast

from dagfix_codemods.airflow.context import (
    INSPECTING_METHODS,
    STRUCTURE_ATTRIBUTES,
    TASK_FINDERS,
    TASK_LISTERS,
)
from dagfix_codemods.airflow.operators import (
    OperatorFacts,
    is_scheduling_field,
    newest_template_fields,
    operator_facts,
)
from dagfix_codemods.airflow.versions import provider_pins
from dagfix_codemods.analysis.index.calls import (
    decorator_names,
    find_method,
    is_super_call,
    last_name,
    lineage,
    task_kind,
)
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.regex import regex

_SHOWS_ITSELF = ("__repr__", "__str__")
#: BaseOperator's own versions of these read no template field.
_OF_THE_BASE = ("__init__", *_SHOWS_ITSELF)
#: The special methods that take no part in building or rendering an operator.
_PLAIN_SPECIAL_METHODS = (*_OF_THE_BASE, "__slots__", "__doc__")
_OF_THE_STRUCTURE = STRUCTURE_ATTRIBUTES.union(INSPECTING_METHODS, TASK_FINDERS, TASK_LISTERS)
#: Each of Airflow's hooks into rendering, and into starting a task without it, has such a name.
_RENDERING_HOOK = regex(
    r"^_*(?:do_)?render(?:_template|_nested|_object|$)|_template(?:_files|_env)?$|trigger_args$"
)
#: What BaseOperator gives a constructor besides its arguments. None of it comes from a rendered field.
_BASE_ATTRIBUTES = ("log", "dag_id", "task_type", "template_fields", "template_ext", "__class__")


class Operator(NamedTuple):
    name: str
    #: The project's own classes, the operator's first.
    own: tuple[Site, ...]
    #: Of the Airflow classes that it is or extends.
    bases: tuple[OperatorFacts, ...]
    base_name: str
    template_fields: frozenset[str]
    template_ext: frozenset[str]
    #: For one of Airflow's own classes: what its latest version renders.
    newest_fields: frozenset[str] = frozenset()

    def stores(self, keyword: str, *, inside: bool, in_container: bool) -> bool:
        """Whether Airflow's constructor keeps a template as it is: whole, or as a part of the value."""
        return all(
            keyword in base.stored
            or (inside and keyword in base.stored_inside)
            or (in_container and keyword in base.stored_in_containers)
            for base in self.bases
        )

    def is_stock(self, class_name: str) -> bool:
        """Whether the operator is this class of Airflow's, and not one that the project derives from it."""
        return not self.own and self.base_name == class_name

    @property
    def drops_fields(self) -> bool:
        """Whether the class leaves out a template field of its base.

        Airflow's constructor may copy one field into another, trusting that both are rendered.
        """
        return any(base.template_fields - self.template_fields for base in self.bases)

    @property
    def methods(self) -> set[str]:
        """The names of the methods that the project's own classes define, any of which may read a field."""
        return {
            s.name for _, definition in self.own for s in definition.body if isinstance(s, ast.FunctionDef)
        }

    def early_reader(self, field: str) -> Site | None:
        """Code of the project's own classes that may read a field before it is rendered."""
        if getter := find_method(list(self.own), field):
            return getter
        return self._reader(field, self._definitions("__init__"))

    def reader_for_others(self, field: str) -> Site | None:
        """A read of a field by a member that any code may use on a task that it does not run.

        Those are special methods such as `__repr__`, and the members that show the graph's structure.
        """
        names = (name for module, each in self.own for name in module.scopes.of[each].symbols)
        shown = (name for name in names if name in _SHOWS_ITSELF or name in _OF_THE_STRUCTURE)
        return self._reader(field, [method for name in shown for method in self._definitions(name)])

    def _reader(self, field: str, todo: list[Site]) -> Site | None:
        """Where these methods, or those that they call, may read a field."""
        for module, function in todo:
            for use in _instance_uses(module, function):
                if not isinstance(use, ast.Attribute):
                    return Site(module, use)
                if not isinstance(use.ctx, ast.Load) and not isinstance(module.parents[use], ast.AugAssign):
                    continue
                methods = self._definitions(use.attr)
                todo += (method for method in methods if method not in todo)
                if use.attr == field or not (methods or use.attr in _OF_THE_BASE or self._is_data(use.attr)):
                    return Site(module, use)
        return None

    def _definitions(self, method: str) -> list[Site]:
        return list(filter(None, (find_method([each], method) for each in self.own)))

    def _is_data(self, attribute: str) -> bool:
        """Whether an attribute is a stored value, and not a method or property that may read a field."""
        if attribute in _BASE_ATTRIBUTES or is_scheduling_field(attribute):
            return True
        if any(attribute in base.template_fields | base.stored | base.stored_inside for base in self.bases):
            return True
        return any(
            attribute in module.scopes.of[definition].symbols
            or any(isinstance(node.ctx, ast.Store) for node in module.scopes.attributes.get(attribute, ()))
            for module, definition in self.own
        )


def _instance_uses(module: Module, method: Def) -> Iterator[ast.expr]:
    """Each `self.name` and `super().name` in a method, and each `self` that it hands to other code."""
    positional = [*method.args.posonlyargs, *method.args.args]
    if not positional or "builtins.staticmethod" in decorator_names(module, method):
        return
    for node in (*module.scopes.symbol_of[positional[0]].reads, *filter(is_super_call, walk(method))):
        match parent := module.parents[node]:
            case ast.Attribute():
                yield parent
            case ast.Call(func) if is_super_call(parent) or last_name(func) == "__init__":
                pass
            case ast.Call(func) if module.qualified(func) == "builtins.type":
                pass
            case _:
                yield cast("ast.expr", node)


def operator_of(module: Module, node: ast.expr) -> Operator | None:
    """The operator class that an expression names, if we know how it is rendered."""
    own = module.defined_as(node)
    if own:
        return own_operator(*own) if isinstance(own.node, ast.ClassDef) else None
    names = module.meanings(node)
    return _operator(module, last_name(node), [], [name if isinstance(name, str) else "" for name in names])


def decorated_operator(module: Module, call: ast.Call) -> Operator | None:
    """The operator behind a task decorator: `@task.bash(env=...)` passes its arguments to a BashOperator."""
    if task_kind(module, call) != "bash":
        return None
    spelt = (
        "airflow.providers.standard.operators.bash"
        if module.settings.at_least(3)
        else "airflow.operators.bash"
    )
    return _operator(module, "@task.bash", [], [f"{spelt}.BashOperator"])


@remembered
def own_operator(module: Module, definition: ast.ClassDef) -> Operator | None:
    own, outside = lineage(module, definition)
    if not all(_renders_as_usual(*each) for each in own):
        return None
    for home, each in own:
        # `lineage` puts the project's classes first, where Python goes by the order of the bases.
        mixins = [home.defined_as(base) for base in each.bases]
        late = filter(None, mixins[mixins.index(None) :] if None in mixins else ())
        if any("template_" in mixin.module.source.text_of(mixin.node) for mixin in late):
            return None
    return _operator(
        module, definition.name, own, [name for name in outside if not name.endswith("SkipMixin")]
    )


def _renders_as_usual(module: Module, definition: ast.ClassDef) -> bool:
    """Whether a class leaves it to Airflow how its instances are made and their fields are rendered."""
    if definition.decorator_list or definition.keywords:
        return False
    for name, symbol in module.scopes.of[definition].symbols.items():
        if name.startswith("__") and name.endswith("__") and name not in _PLAIN_SPECIAL_METHODS:
            return False
        if name in _SHOWS_ITSELF and not isinstance(symbol.bindings[-1], Def):
            return False
        if name == "_comps":  # the fields that `==` compares, which is as good as an `__eq__`
            return False
        if _RENDERING_HOOK.search(name) and (name.endswith("args") or isinstance(symbol.bindings[-1], Def)):
            return False
    return True


def _operator(module: Module, name: str, own: list[Site], outside: list[str]) -> Operator | None:
    project = module.project
    pins = project.fact("provider pins", lambda: provider_pins(project.files))
    bases = [operator_facts(base, module.settings, pins) for base in outside]
    known = tuple(base for base in bases if base)
    if not known or len(known) < len(bases):
        return None
    inherited = {
        "template_fields": frozenset.intersection(*(base.template_fields for base in known)),
        "template_ext": frozenset.union(*(base.template_ext for base in known)),
    }
    fields, ext = (_declared(own, attribute, value) for attribute, value in inherited.items())
    if fields is None or ext is None:
        return None
    newest = frozenset() if own else newest_template_fields(outside[0])
    return Operator(name, tuple(own), known, outside[0].rpartition(".")[2], fields, ext, newest)


def _declared(own: list[Site], attribute: str, inherited: frozenset[str]) -> frozenset[str] | None:
    for module, definition in own:
        stores = module.scopes.attributes.get(attribute, ())
        if any(not isinstance(node.ctx, ast.Load) for node in stores):
            return None
        if symbol := module.scopes.of[definition].symbols.get(attribute):
            value = module.assigned_to(symbol.bindings[0])
            return _strings(module, value, attribute) if value and len(symbol.bindings) == 1 else None
    return inherited


def _strings(module: Module, node: ast.expr, attribute: str) -> frozenset[str] | None:
    parts: list[ast.expr]
    match node:
        case ast.Constant(str(text)):
            return frozenset([text])
        case ast.Attribute(owner, name) if name == attribute:
            base = operator_of(module, owner)
            return frozenset(getattr(base, attribute)) if base else None
        case ast.Tuple(items) | ast.List(items) | ast.Set(items):
            parts = items
        case ast.Starred(only) | ast.Call(ast.Name("tuple" | "list" | "set" | "sorted"), [only]):
            parts = [only]
        case ast.BinOp(left, ast.Add() | ast.BitOr(), right):
            parts = [left, right]
        case ast.BinOp(left, ast.Sub(), right):
            kept, dropped = _strings(module, left, attribute), _strings(module, right, attribute)
            return None if kept is None or dropped is None else kept - dropped
        case _:
            return None
    found = [_strings(module, part, attribute) for part in parts]
    return None if None in found else frozenset().union(*filter(None, found))
