"""The code that can get at a class or an instance: its calls, its relatives, `self` and attribute reads."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dagfix_codemods.analysis.index.calls import Lineage, is_self, is_super_call, lineage, methods_of
from dagfix_codemods.analysis.index.project import Module, Site, remembered
from dagfix_codemods.analysis.index.scopes import Function, Symbol
from dagfix_codemods.analysis.timing.function_values import Caller, Role
from dagfix_codemods.analysis.uses.uses import live_uses


def class_users(module: Module, definition: ast.ClassDef) -> list[Caller]:
    """Where a class, or one that extends it, is called or handed on."""
    return _users_and_subclasses(module, definition)[0]


@remembered
def relatives(module: Module, definition: ast.ClassDef) -> Lineage:
    """The classes whose `self` may be an instance of this one: its subclasses, and every base of those."""
    lines = [lineage(*each) for each in _users_and_subclasses(module, definition)[1]]
    own = dict.fromkeys(each for line in lines for each in line.own)
    return Lineage(list(own), list(dict.fromkeys(base for line in lines for base in line.outside)))


@remembered
def _users_and_subclasses(module: Module, definition: ast.ClassDef) -> tuple[list[Caller], list[Site]]:
    found: list[Caller] = []
    classes = [Site(module, definition)]
    for owner, extended in classes:
        reads = list(live_uses(owner, owner.scopes.symbol_of[extended]).reads)
        for site in reads:
            parent = site.module.parents[site.node]
            if alias := _alias_made(site.module, parent):
                reads += live_uses(site.module, alias).reads
            elif isinstance(parent, ast.ClassDef):
                if Site(site.module, parent) not in classes:
                    classes.append(Site(site.module, parent))
            elif isinstance(parent, ast.Call) and parent.func is site.node:
                found.append(Caller(Role.CALL, Site(site.module, parent)))
            elif not _only_names_the_type(site.module, site.node):
                found.append(Caller(Role.ESCAPE, site))
    return found, classes


def _alias_made(module: Module, statement: ast.AST) -> Symbol | None:
    """The one global that `notify = Notifier` binds, if nothing can use it unseen."""
    match statement:
        case ast.Assign([ast.Name() as target]):
            symbol = module.scopes.symbol_of[target]
            is_plain = symbol.scope is module.scopes.top and len(symbol.bindings) == 1
            return symbol if is_plain and not live_uses(module, symbol).hidden else None
    return None


def _only_names_the_type(module: Module, node: ast.AST) -> bool:
    parent = module.parents[node]
    is_annotation = isinstance(parent, ast.AnnAssign) and parent.annotation is node
    return (
        isinstance(parent, (ast.arg, Function, ast.ExceptHandler)) or is_annotation or is_super_call(parent)
    )


def self_reads(module: Module, owner: ast.ClassDef) -> list[Site]:
    """Each read of a `self` or `cls` that may be of this class."""
    return [
        Site(home, read)
        for home, method in methods_of(relatives(module, owner).own)
        for first in [*method.args.posonlyargs, *method.args.args][:1]
        if is_self(home, first)
        for read in home.scopes.symbol_of[first].reads
    ]


def attribute_uses(module: Module, name: str) -> Iterator[Site]:
    """Each `anything.name` in the code that an object from a module can get to."""
    project = module.project
    paths = (path for path in within_reach(module) if project.may_have_attribute(path, name))
    for user in project.live_modules(paths):
        yield from (Site(user, node) for node in user.scopes.attributes.get(name, ()))


@remembered
def within_reach(module: Module) -> list[str]:
    """A file, those that import it, and all that they import: a base class or a helper is handed objects."""
    graph, is_test = module.project.imports, module.project.layout.is_test
    users = [module.path, *sorted(path for path in graph.dependents(module.path) if not is_test(path))]
    return [*users, *sorted(set().union(*map(graph.dependencies, users)).difference(users))]
