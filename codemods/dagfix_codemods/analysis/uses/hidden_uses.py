"""The ways in which a name can be used without being read: by string, by a test, or from outside."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial

from dagfix_codemods.airflow.discovery import folders_above
from dagfix_codemods.analysis.index.locate import stem
from dagfix_codemods.analysis.index.project import Module, Package, Project, remembered
from dagfix_codemods.analysis.index.scopes import Scope
from dagfix_codemods.analysis.index.tree import walk
from dagfix_codemods.analysis.uses.checked_files import checked_as_text
from dagfix_codemods.analysis.uses.doctests import seen_by_doctest
from dagfix_codemods.analysis.uses.dotted_names import data_naming, string_naming
from dagfix_codemods.analysis.uses.dynamic_imports import loader_taking, loaders_of
from dagfix_codemods.analysis.uses.embedded_imports import embedded_import
from dagfix_codemods.analysis.uses.fakes import faked_by_test
from dagfix_codemods.analysis.uses.listed_names import listed_by_test
from dagfix_codemods.analysis.uses.named_modules import named_to_unknown_code
from dagfix_codemods.analysis.uses.patches import taken_by_test
from dagfix_codemods.analysis.uses.public_modules import is_public
from dagfix_codemods.analysis.uses.string_names import frame_reader, text_naming
from dagfix_codemods.analysis.uses.stub_files import stub_of
from dagfix_codemods.analysis.uses.unindexed import unindexed_uses
from dagfix_codemods.causes import Cause
from dagfix_codemods.model import Refusal

_NAME_IT = "name what that code needs directly"


def exposures(module: Module, name: str, scope: Scope) -> Iterator[Refusal]:
    """How code other than the tests may use a name."""
    project, path = module.project, module.path
    if dynamic := _dynamic_read(module, scope):
        reason = f"{path}:{dynamic.lineno} can reach it by name, with `{module.source.text_of(dynamic)}`"
        yield Refusal(Cause.DYNAMIC_ACCESS, reason, _NAME_IT)
    if place := frame_reader(module):
        yield Refusal(Cause.DYNAMIC_ACCESS, f"{place} may read it from a caller's frame", _NAME_IT)
    if place := text_naming(module, name, scope):
        reason = f"{place} names it in text that a tool reads"
        yield Refusal(Cause.DYNAMIC_ACCESS, reason, "pass the value to that code directly")
    if scope is not module.scopes.top:
        return
    if name in _listed_in_all(module):
        yield Refusal(Cause.RE_EXPORTED, f"`__all__` in {path} exports it", "take it out of `__all__`")
    if is_public(module):
        reason = f"other repositories may import it from {path}"
        yield Refusal(Cause.PUBLIC_MODULE, reason, "change it together with those repositories")
    is_import = all(type(each) is str for each in module.name_meanings(scope.symbols.get(name) or name))
    if other := string_naming(module, name, is_import=is_import) or (
        not is_import and data_naming(module, name)
    ):
        yield Refusal(Cause.DYNAMIC_ACCESS, f"{other} names it in a string", "import it directly there")
    if other := embedded_import(project, path, name):
        yield Refusal(Cause.RE_EXPORTED, f"{other} may take it from this module", "have it import its own")
    yield from unindexed_uses(project, path, name)
    if other := loader_taking(module, name, is_import=is_import):
        yield Refusal(
            Cause.DYNAMIC_ACCESS, f"{other} may load {path} by its name or path", "import the module directly"
        )
    if not is_import and (place := named_to_unknown_code(module, name)):
        reason = f"{place} gives the name of {path} to code that may load it"
        yield Refusal(Cause.DYNAMIC_ACCESS, reason, "pass the values to that code directly")
    if place := _holder_of_whole(module):
        yield Refusal(Cause.DYNAMIC_ACCESS, f"{place} uses the whole module as a value", _NAME_IT)


@remembered
def _holder_of_whole(module: Module) -> str | None:
    """A place that uses a module as a value, or a package that imports it."""
    project, path = module.project, module.path
    packages = filter(None, map(project.locator.file, folders_above(path)))
    wholes = (path, *(p for p in packages if path in project.imports.dependencies(p)))
    places = (project.fact(("module as a value", p), partial(_used_as_value, project, p)) for p in wholes)
    return next(filter(None, places), None)


@remembered
def unseen_holder(module: Module, name: str) -> str | None:
    """A place that may get at a global through its module as an object, in ways that are not followed."""
    project = module.project
    loaders = (each for each in loaders_of(project, module.path) if not project.layout.is_test(each.importer))
    spelling = (each.place for each in loaders if f".{name}" in project.text(each.importer))
    return _holder_of_whole(module) or next(spelling, None)


def sees_new_name(module: Module, name: str, scope: Scope) -> Refusal | None:
    """Why a scope cannot gain a name: code may list its names, and so take in the new one."""
    project, path = module.project, module.path
    dynamic = _dynamic_read(module, scope)
    place = dynamic and f"{path}:{dynamic.lineno}"
    if not place and scope is module.scopes.top:
        whole = project.fact(("module as a value", path), partial(_used_as_value, project, path))
        place = whole or listed_by_test(module, name)
    reason = f"{place} may list the names here, and would find a new one"
    return Refusal(Cause.DYNAMIC_ACCESS, reason, _NAME_IT) if place else checked_as_text(module)


def exposures_to_tests(homes: list[tuple[Module, str, Scope]]) -> Iterator[Refusal]:
    """How the tests may depend on a name. The first home binds it, and the others import it."""
    for module, name, scope in homes:
        if scope is module.scopes.top and (
            test := taken_by_test(module, name) or listed_by_test(module, name)
        ):
            step = "patch the name where it is defined, or import it directly"
            yield Refusal(Cause.PATCHED, f"{test} patches or loads it by name", step)
        if scope is module.scopes.top and (stub := stub_of(module, name)):
            reason = f"{stub} may stand in for {module.path} in the tests"
            yield Refusal(Cause.PATCHED, reason, "change both files by hand")
    module, name, scope = homes[0]
    yield from filter(None, [seen_by_doctest(module)])
    symbol = scope.symbols.get(name)
    for alias in symbol.bindings if symbol else ():
        if isinstance(alias, ast.alias) and (test := faked_by_test(module, alias)):
            reason = f"{test} fakes what `{name}` comes from for a while, so it matters when it is imported"
            yield Refusal(Cause.PATCHED, reason, "keep the fake in place for all tests, from conftest.py")


def _used_as_value(project: Project, path: str) -> str | None:
    this = Package(stem(path))
    importers = dict.fromkeys(e.importer for e in project.imports.edges_to(path) if e.names is None)
    # A test that holds the module names what it patches, and `taken_by_test` finds that.
    for holder in project.live_modules(importers):
        for statement in holder.scopes.imports:
            for alias in statement.names:
                symbol = holder.scopes.symbol_of.get(alias)
                if symbol and not isinstance(next(iter(holder.name_meanings(symbol)), ""), Package):
                    continue
                for read in symbol.reads if symbol else ():
                    node: ast.expr = read
                    while (
                        isinstance(parent := holder.parents[node], ast.Attribute)
                        and parent.attr != "__dict__"
                    ):
                        node = parent
                    if this in holder.meanings(node) and not isinstance(parent, ast.arg):
                        return f"{holder.path}:{node.lineno}"
    return None


@remembered
def _listed_in_all(module: Module) -> frozenset[object]:
    symbol = module.scopes.top.symbols.get("__all__")
    statements = map(module.scopes.statement, [*symbol.bindings, *symbol.reads] if symbol else ())
    return frozenset(n.value for s in statements for n in walk(s) if isinstance(n, ast.Constant))


@remembered
def _dynamic_read(module: Module, scope: object) -> ast.expr | None:
    """Code that can read a scope's names without naming them."""
    scopes = module.scopes
    for name in ("eval", "exec", "globals", "locals", "vars"):
        for read in scopes.unbound.get(name, ()):
            call = module.parents[read]
            if name == "globals":
                user = module.parents[call]
                stores = (
                    isinstance(getattr(user, "ctx", None), ast.Store) or getattr(user, "attr", "") == "update"
                )
                reaches = scope is scopes.top and not stores
            elif name in ("eval", "exec"):
                own_globals = isinstance(call, ast.Call) and len(call.args) > 1
                reaches = not own_globals and scope in (scopes.top, scopes.scope(read))
            else:
                reaches = scope is scopes.scope(read) and not getattr(call, "args", None)
            if reaches:
                return read
    for node in scopes.attributes.get("modules", ()) if scope is scopes.top else ():
        if module.qualified(node) == "sys.modules" and "__name__" in module.source.line(node.lineno):
            return node
    return None
