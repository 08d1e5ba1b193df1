"""Finds the project's functions and the calls that a piece of code may run."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from dagfix_codemods.analysis.effects.io import Io, io_of
from dagfix_codemods.analysis.effects.lookups import Lookup, direct_lookup, is_cached_get, lookup
from dagfix_codemods.analysis.index.calls import (
    callee,
    class_of,
    find_method,
    is_property,
    is_self,
    lineage,
    metaclasses,
    methods_of,
    passed_to,
    task_kind,
    task_kind_of,
)
from dagfix_codemods.analysis.index.project import Module, Site, lasting, remembered
from dagfix_codemods.analysis.index.scopes import Def
from dagfix_codemods.analysis.index.tree import running
from dagfix_codemods.analysis.timing.loading import loads
from dagfix_codemods.analysis.values.evaluate import known_text
from dagfix_codemods.analysis.values.kinds import call_does, kind_of
from dagfix_codemods.analysis.values.text import may_equal
from dagfix_codemods.libraries.calls import Effect

#: These only wrap the function that they are given.
_KEEP = ("builtins.classmethod", "builtins.staticmethod")
_HOOKS = ("__init_subclass__", "__class_getitem__")
#: The calls that reach an attribute by its name, and which of their arguments that is.
_BY_NAME = {
    "builtins.getattr": 1,
    "builtins.hasattr": 1,
    "operator.attrgetter": 0,
    "operator.methodcaller": 0,
}
#: The nodes for which `functions_run_by` can find any.
_MAY_RUN_FUNCTIONS = frozenset({ast.Call, ast.ClassDef, ast.Name, ast.Attribute})


class Run(NamedTuple):
    """The calls that a piece of code makes directly, without looking into the functions that it runs."""

    calls: list[Site]
    functions: list[Site]


@remembered
def run_directly(module: Module, code: ast.AST) -> Run:
    return _run_by(module, running(code))


@remembered
def run_by_body(module: Module, function: Def) -> Run:
    return _run_by(module, chain.from_iterable(map(running, function.body)))


def _run_by(module: Module, code: Iterable[ast.AST]) -> Run:
    nodes = [node for node in code if type(node) in _MAY_RUN_FUNCTIONS]
    calls = [Site(module, node) for node in nodes if type(node) is ast.Call]
    return Run(calls, [function for node in nodes for function in functions_run_by(module, node)])


def functions_reached(pieces: Iterable[Site]) -> list[Site]:
    """The project's functions that any of these pieces of code may run, nearest first."""
    found = dict.fromkeys(function for piece in pieces for function in run_directly(*piece).functions)
    todo = list(found)
    for caller in todo:
        for function in run_by_body(*caller).functions:
            if function not in found:
                found[function] = None
                todo.append(function)
    return todo


@remembered
def functions_called(module: Module, node: ast.AST) -> list[Site]:
    return functions_reached([Site(module, node)])


@remembered
def calls_made(module: Module, node: ast.AST) -> list[Site]:
    """The calls that a piece of code makes, itself or through the project's functions."""
    further = (run_by_body(*function).calls for function in functions_called(module, node))
    return list(chain(run_directly(module, node).calls, *further))


def lookups_made(module: Module, node: ast.AST) -> list[tuple[Site, Lookup]]:
    """The look-ups that a piece of code makes, each at the outermost call that shows its key."""
    found = [(site, made) for site in calls_made(module, node) if (made := lookup(*site))]
    wrappers = {made.wrapper.function for _, made in found if made.wrapper}
    return [(site, made) for site, made in found if site.module.scopes.function(site.node) not in wrappers]


@remembered
def io_made(module: Module, node: ast.AST) -> list[Io]:
    return [made for site in calls_made(module, node) if (made := io_of(*site))]


@remembered
def effects_of(module: Module, node: ast.AST) -> frozenset[Effect]:
    """The effects of the known calls that a piece of code makes, other than its look-ups."""
    rows = (call_does(*site) for site in calls_made(module, node) if not direct_lookup(*site))
    return frozenset(row.effect for row in rows if row)


def functions_run_by(module: Module, node: ast.AST) -> Iterator[Site]:
    """The project's functions that one node may run: by a call, as a property, or as a special method.

    A class statement is a call of its metaclass, and of its bases' hooks.
    """
    if type(node) is ast.Call:
        if is_cached_get(module, node):
            return
        if target := callee(module, node):
            yield Site(target.module, target.function)
        elif type(node.func) is ast.Attribute and not module.meanings(node.func):
            yield from _namesakes(module, node.func)
        elif (position := _BY_NAME.get(module.qualified(node.func))) is not None:
            yield from _named_methods(module, node, position)
        if owner := class_of(module, node):
            yield from _special_methods(*owner)
    elif type(node) is ast.ClassDef and (node.bases or node.keywords):
        classes, outside = lineage(module, node)
        yield from (each for each in methods_of(classes[1:]) if each.node.name in _HOOKS)
        if any(base.startswith("enum.") for base in outside):  # it makes its members
            yield from (each for each in methods_of(classes) if each.node.name in ("__init__", "__new__"))
        yield from (
            each for each in methods_of(metaclasses(module, node).own) if each.node.name != "__call__"
        )
    elif isinstance(node, (ast.Name, ast.Attribute)) and type(node.ctx) is ast.Load:
        if getattr(module.parents[node], "func", None) is node or module.qualified(node):
            return
        own, passed = module.defined_as(node), passed_to(module, node)
        if own is None and isinstance(node, ast.Attribute):
            owner = class_of(module, node.value)
            found = [find_method(lineage(*owner).own, node.attr)] if owner else _namesakes(module, node)
            yield from (method for method in found if method and (passed or is_property(*method)))
        if own is None and (owner := class_of(module, node)) and not is_self(module, node):
            yield from _special_methods(*owner)
        elif own and isinstance(own.node, Def) and passed and not task_kind_of(*own):
            does = call_does(module, passed[0])
            only_keeps = (does and does.effect is Effect.DECLARES) or module.qualified(
                passed[0].func
            ) in _KEEP
            if not only_keeps and not task_kind(module, passed[0]):  # `map(send, rows)`
                yield own


@remembered
def _special_methods(module: Module, owner: ast.ClassDef) -> list[Site]:
    """A class's special methods, which `with`, `for`, `[]` and the operators call on an instance."""
    methods = (each for each in methods_of(lineage(module, owner).own) if each.node.name.startswith("__"))
    return [
        *(each for each in methods if each.node.name != "__init__"),
        *(each for each in methods_of(metaclasses(module, owner).own) if each.node.name == "__call__"),
    ]


def _named_methods(module: Module, call: ast.Call, position: int) -> Iterator[Site]:
    """The methods that a call such as `getattr` may run, given their names as text."""
    texts = [known_text(module, each) for each in call.args[position : position + 1 if position else None]]
    is_called = module.qualified(call.func) == "operator.methodcaller"
    for home in module.project.live_modules((module.path, *sorted(loads(module.project, module.path)))):
        for name, methods in _methods_in(home).items():
            if any(may_equal(part, name) for text in texts for part in text.split(".")):
                yield from (Site(home, each) for each in methods if is_called or is_property(home, each))


def _namesakes(module: Module, method: ast.Attribute) -> list[Site]:
    """For an object whose kind source does not show: each method of that name that its file has loaded."""
    found = _methods_near(module, method.attr)
    return found if found and kind_of(module, method.value) is None else []


@remembered
def _methods_near(module: Module, name: str) -> list[Site]:
    project = module.project
    homes = project.live_modules((module.path, *sorted(project.defining(name) & loads(project, module.path))))
    return [Site(home, each) for home in homes for each in _methods_in(home).get(name, ())]


@lasting
def _methods_in(module: Module) -> dict[str, list[Def]]:
    found: dict[str, list[Def]] = {}
    for node in module.scopes.of:
        if isinstance(node, Def) and isinstance(module.parents[node], ast.ClassDef):
            found.setdefault(node.name, []).append(node)
    return found
