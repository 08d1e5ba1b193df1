"""Every use of a name, in every module, or the reason why they cannot all be known."""

from __future__ import annotations

import ast
from collections import defaultdict
from functools import cached_property
from itertools import chain

from dagfix_codemods.airflow.discovery import folders_above
from dagfix_codemods.analysis.index.calls import last_name
from dagfix_codemods.analysis.index.locate import stem
from dagfix_codemods.analysis.index.project import (
    Module,
    Package,
    Project,
    Site,
    holds_any,
    lasting,
    remembered,
)
from dagfix_codemods.analysis.index.scopes import Scope, Symbol
from dagfix_codemods.analysis.uses.dotted_names import module_names
from dagfix_codemods.analysis.uses.hidden_uses import exposures, exposures_to_tests
from dagfix_codemods.analysis.uses.patches import replaced_by_test
from dagfix_codemods.analysis.uses.project_tests import tests_near
from dagfix_codemods.analysis.uses.star_imports import star_importers
from dagfix_codemods.causes import Cause
from dagfix_codemods.model import Refusal


class Uses:
    def __init__(self, *, with_tests: bool) -> None:
        self.with_tests = with_tests
        #: Each `Name` or `Attribute` that reads it.
        self.reads: list[Site] = []
        #: Each `alias` by which another module imports it, `*` included if that module reads it.
        self.imports: list[Site] = []
        #: Each scope that has it, and under what name.
        self.homes: list[tuple[Module, str, Scope]] = []
        self.doubts: list[Refusal] = []

    @cached_property
    def hidden(self) -> Refusal | None:
        """The refusal that applies if the name may have uses that cannot be seen."""
        return next(chain(*(exposures(*home) for home in self.homes), self.doubts), None) or self.patched

    @cached_property
    def patched(self) -> Refusal | None:
        """Why a test, or code that assigns to it from outside, may depend on it."""
        by_tests = exposures_to_tests(self.homes) if self.with_tests else ()
        return next(chain(by_tests, (each for each in self.doubts if each.cause == Cause.PATCHED)), None)

    def hide(self, cause: Cause, reason: str, next_step: str) -> None:
        self.doubts.append(Refusal(cause, reason, next_step))

    def elsewhere(self, module: Module) -> Site | None:
        return next((site for site in (*self.imports, *self.reads) if site.module is not module), None)


@remembered
def uses(module: Module, symbol: Symbol) -> Uses:
    found = Uses(with_tests=True)
    _collect(module, symbol.name, symbol, found, set())
    return found


@remembered
def live_uses(module: Module, symbol: Symbol) -> Uses:
    """The uses of a name outside the tests, which say nothing of when Airflow runs code."""
    found = Uses(with_tests=False)
    _collect(module, symbol.name, symbol, found, set())
    return found


def _collect(module: Module, name: str, symbol: Symbol | None, found: Uses, seen: set[object]) -> None:
    """Adds the uses of a module's name. With no symbol, the name came by `import *`."""
    if (symbol or (module, name)) in seen:
        return
    seen.add(symbol or (module, name))
    found.reads += (
        Site(module, read) for read in (symbol.reads if symbol else module.scopes.unbound.get(name, ()))
    )
    is_global = symbol is None or symbol.scope is module.scopes.top
    found.homes.append((module, name, symbol.scope if symbol else module.scopes.top))
    if is_global:
        _collect_importers(module, name, found, seen)
        _collect_attributes(module, name, found)


def _collect_importers(module: Module, name: str, found: Uses, seen: set[object]) -> None:
    project = module.project
    takers = _takers(project, module.path)
    stars = star_importers(module, name, takers.get("*", ()), origin=found.homes[0][0].path)
    for path in dict.fromkeys((*takers.get(name, ()), *stars)):
        importer = _parse_user(project, path, found)
        for alias in _taking(importer, name) if importer else ():
            assert importer is not None
            statement = importer.parents[alias]
            places = project.locator.find(path, statement.module or "", statement.level)
            if stem(module.path) not in places:
                continue
            reads_before = len(found.reads)
            if change := _changed_in_place(importer, alias.asname or name):
                reason = f"{path}:{change.lineno} takes it and changes it"
                found.hide(Cause.REBOUND, reason, "give each value a name of its own")
            if alias.name == name:
                symbol = importer.scopes.symbol_of[alias]
                if isinstance(symbol.scope.node, ast.ClassDef):
                    reason = f"{path}:{alias.lineno} makes it an attribute of `{symbol.scope.node.name}`"
                    found.hide(Cause.CLASS_DEFINITION, reason, "import it at the top of that file")
                _collect(importer, symbol.name, symbol, found, seen)
            else:
                _collect_star(importer, name, statement, found, seen)
            if alias.name == name or len(found.reads) > reads_before:
                found.imports.append(Site(importer, alias))
                if len(places) > 1:
                    reason = f"{path}:{alias.lineno} may import it, or a module of the same name"
                    found.hide(
                        Cause.AMBIGUOUS_IMPORT, reason, "set `dag-folders`, or rename one of the modules"
                    )


@lasting
def _taking(importer: Module, name: str) -> list[ast.alias]:
    return [
        alias
        for statement in importer.scopes.imports
        if type(statement) is ast.ImportFrom
        for alias in statement.names
        if alias.name == name or alias.name == "*"
    ]


def _changed_in_place(module: Module, name: str) -> ast.stmt | None:
    """A `name += 1` or `del name`, which needs the name though it does not read it as an expression does."""
    symbol = module.scopes.top.symbols.get(name)
    statements = map(module.scopes.statement, symbol.bindings if symbol else ())
    return next((each for each in statements if isinstance(each, (ast.AugAssign, ast.Delete))), None)


def _collect_star(importer: Module, name: str, star: ast.ImportFrom, found: Uses, seen: set[object]) -> None:
    own = importer.scopes.top.symbols.get(name)
    given = {each for alias in importer.star_imports for each in importer.star_meanings(alias, name) or ()}
    if own and any(importer.scopes.statement(each).lineno < star.lineno for each in own.bindings):
        given.update(importer.name_meanings(own))
    if len(given) > 1:
        reason = f"{importer.path}:{star.lineno} takes it, and also gets that name from elsewhere"
        found.hide(Cause.REBOUND, reason, "give each value a name of its own")
    if own is None:
        _collect(importer, name, None, found, seen)
    elif not any(
        isinstance(b, ast.alias) and importer.parents[b] in importer.tree.body for b in own.bindings
    ):
        # It binds the name too, but may read ours first.
        _collect(importer, name, own, found, seen)


def _collect_attributes(module: Module, name: str, found: Uses) -> None:
    project, this = module.project, Package(stem(module.path))
    for path in _holders(project, module.path):
        if (
            not project.may_have_attribute(path, name)
            or (holder := _parse_user(project, path, found)) is None
        ):
            continue
        for node in holder.scopes.attributes.get(name, ()):
            if this not in (owners := holder.meanings(node.value)):
                continue
            found.reads.append(Site(holder, node))
            if not isinstance(node.ctx, ast.Load) or len(owners) > 1:
                found.hide(
                    Cause.PATCHED, f"{path}:{node.lineno} may replace it", "pass the value in as an argument"
                )
            elif found.with_tests and (test := _test_replacing(holder, node.value)):
                reason = f"{test} replaces the module from which {path}:{node.lineno} takes it"
                found.hide(Cause.PATCHED, reason, "have that test patch only the names that it needs")


def _test_replacing(holder: Module, way: ast.expr) -> str | None:
    """A test that replaces any link of the dotted name by which a file gets to a module."""
    project = holder.project
    if project.layout.is_test(holder.path) or not tests_near(project, holder.path):
        return None
    while isinstance(way, ast.Attribute):
        files = (project.locator.file(m.place) for m in holder.meanings(way.value) if isinstance(m, Package))
        for owner in project.live_modules(filter(None, files)):
            if test := replaced_by_test(owner, way.attr):
                return test
        way = way.value
    return replaced_by_test(holder, last_name(way))


def _takers(project: Project, path: str) -> dict[str, list[str]]:
    """The files that take each name from a module."""

    def index() -> dict[str, list[str]]:
        takers = defaultdict(list)
        for edge in project.imports.edges_to(path):
            for name in edge.names or ():
                takers[name].append(edge.importer)
        return takers

    return project.fact(("takers", path), index)


def _holders(project: Project, path: str) -> list[str]:
    """The files that may hold a module as an object: by its name, its package's, or another holder's."""

    def find() -> list[str]:
        packages = [file for folder in folders_above(path) if (file := project.locator.file(folder))]
        last = stem(path).rpartition("/")[2]
        direct = {edge.importer for edge in project.imports.edges_to(path) if edge.names is None}
        for package in packages:
            renames = any(edge.target == path for edge in project.imports.edges_from(package))
            above = {edge.importer for edge in project.imports.edges_to(package) if edge.names is None}
            direct.update(p for p in above if renames or last in project.text(p))
        passed_on = {e.importer for p in direct for e in project.imports.edges_to(p) if e.names != ()}
        names = module_names(project, path) if passed_on else ()
        direct.update(p for p in passed_on - direct if holds_any(project.text(p), names))
        # From further off, it takes a chain such as `flow.steps.db.connect`.
        further = (project.chaining(name) & project.imports.dependents(path) for name in names)
        return sorted(direct.union(*further))

    return project.fact(("holders", path), find)


def _parse_user(project: Project, path: str, found: Uses) -> Module | None:
    if not found.with_tests and project.layout.is_test(path):
        return None
    user = project.module_or_none(path)
    if user is None:
        found.hide(Cause.IMPORTER_DOES_NOT_PARSE, f"{path} may use it, but does not parse", f"repair {path}")
    return user
