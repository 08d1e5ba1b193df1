"""Every use of a name, in every module, or the reason why they cannot all be known."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from dagfix_codemods.airflow.discovery import folders_above
from dagfix_codemods.analysis.locate import stem
from dagfix_codemods.analysis.module import Module, Package, Site, remembered
from dagfix_codemods.analysis.scopes import Symbol
from dagfix_codemods.analysis.string_names import names_in_text
from dagfix_codemods.model import Refusal

if TYPE_CHECKING:
    from dagfix_codemods.analysis.project import Project

_BY_NAME = ("patch", "setattr", "import_module", "import_string", "__import__", "spec_from_file", "runpy")
_COMMAND_IMPORT = re.compile(r" -c [^\n]*? import ([\w, ]+)")
_QUOTED_PATH = re.compile(r"""["']([\w.{}]+)["']""")


@dataclass
class Uses:
    #: Each `Name` or `Attribute` that reads it.
    reads: list[Site] = field(default_factory=list)
    #: Each `alias` by which another module imports it, `*` included if that module reads it.
    imports: list[Site] = field(default_factory=list)
    #: Why there may be further uses.
    hidden: Refusal | None = None

    def hide(self, cause: str, reason: str, next_step: str) -> None:
        self.hidden = self.hidden or Refusal(cause, reason, next_step)

    def elsewhere(self, module: Module) -> Site | None:
        return next((site for site in (*self.imports, *self.reads) if site.module is not module), None)


@remembered
def uses(module: Module, symbol: Symbol) -> Uses:
    found = Uses()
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
    if dynamic := _dynamic_read(module, module.scopes.top if symbol is None else symbol.scope):
        found.hide(
            "dynamic-access",
            f"{module.path}:{dynamic.lineno} can reach it by name, with `{module.source.text_of(dynamic)}`",
            "name what that code needs directly",
        )
    if (offset := names_in_text(module).get(name)) is not None:
        reason = f"{module.path}:{module.source.position(offset)[0]} names it in text that a tool reads"
        found.hide("dynamic-access", reason, "pass the value to that code directly")
    if is_global:
        _check_exposure(module, name, found)
        _collect_importers(module, name, found, seen)
        _collect_attributes(module, name, found)


def _collect_importers(module: Module, name: str, found: Uses, seen: set[object]) -> None:
    project = module.project
    takers = _takers(project, module.path)
    for path in dict.fromkeys(takers.get(name, []) + takers.get("*", [])):
        importer = _parse_user(project, path, found)
        for statement in importer.scopes.imports if importer else ():
            assert importer is not None
            if not isinstance(statement, ast.ImportFrom):
                continue
            places = project.locator.find(path, statement.module or "", statement.level)
            for alias in statement.names if stem(module.path) in places else ():
                if alias.name not in (name, "*"):
                    continue
                reads_before = len(found.reads)
                if change := _changed_in_place(importer, alias.asname or name):
                    reason = f"{path}:{change.lineno} takes it and changes it"
                    found.hide("rebound", reason, "give each value a name of its own")
                if alias.name == name:
                    symbol = importer.scopes.symbol_of[alias]
                    _collect(importer, symbol.name, symbol, found, seen)
                else:
                    _collect_star(importer, name, statement, found, seen)
                if alias.name == name or len(found.reads) > reads_before:
                    found.imports.append(Site(importer, alias))
                    if len(places) > 1:
                        reason = f"{path}:{alias.lineno} may import it, or a module of the same name"
                        found.hide(
                            "ambiguous-import", reason, "set `dag-folders`, or rename one of the modules"
                        )


def _changed_in_place(module: Module, name: str) -> ast.stmt | None:
    """`name += 1` and `del name` need the name, though they do not read it as an expression does."""
    symbol = module.scopes.top.symbols.get(name)
    statements = map(module.scopes.statement, symbol.bindings if symbol else ())
    return next((each for each in statements if isinstance(each, ast.AugAssign | ast.Delete)), None)


def _collect_star(importer: Module, name: str, star: ast.ImportFrom, found: Uses, seen: set[object]) -> None:
    own = importer.scopes.top.symbols.get(name)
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
        holder = _parse_user(project, path, found) if f".{name}" in project.text(path) else None
        for node in holder.scopes.attributes.get(name, ()) if holder else ():
            assert holder is not None
            if this not in (owners := holder.meanings(node.value)):
                continue
            found.reads.append(Site(holder, node))
            if not isinstance(node.ctx, ast.Load) or len(owners) > 1:
                found.hide(
                    "patched", f"{path}:{node.lineno} may replace it", "pass the value in as an argument"
                )
    if place := project.fact(("module as a value", module.path), lambda: _used_as_value(module)):
        found.hide(
            "dynamic-access",
            f"{place} uses the whole module as a value",
            "name what that code needs directly",
        )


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
        return sorted(direct | {p for p in passed_on if last in project.text(p)})

    return project.fact(("holders", path), find)


def _used_as_value(module: Module) -> str | None:
    project, this = module.project, Package(stem(module.path))
    for path in dict.fromkeys(e.importer for e in project.imports.edges_to(module.path) if e.names is None):
        # A test that holds the module names what it patches, and `_named_in_string` finds that.
        holder = None if project.layout.is_test(path) else project.module_or_none(path)
        for statement in holder.scopes.imports if holder else ():
            assert holder is not None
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
                        return f"{path}:{node.lineno}"
    return None


def _parse_user(project: Project, path: str, found: Uses) -> Module | None:
    user = project.module_or_none(path)
    if user is None:
        found.hide("importer-does-not-parse", f"{path} may use it, but does not parse", f"repair {path}")
    return user


def _check_exposure(module: Module, name: str, found: Uses) -> None:
    if name in _listed_in_all(module):
        found.hide("re-exported", f"`__all__` in {module.path} exports it", "take it out of `__all__`")
    dotted = f".{module.project.name}.{stem(module.path).replace('/', '.')}."
    if any(f".{public}." in dotted for public in module.settings.public_modules):
        reason = f"other repositories may import it from {module.path}"
        found.hide("public-module", reason, "change it together with those repositories")
    if path := _named_in_string(module, name) or _changed_by_test(module, name):
        step = "patch the name where it is defined, or import it directly"
        found.hide("patched", f"{path} patches or loads it by name", step)


@remembered
def _listed_in_all(module: Module) -> frozenset[object]:
    symbol = module.scopes.top.symbols.get("__all__")
    statements = map(module.scopes.statement, [*symbol.bindings, *symbol.reads] if symbol else ())
    return frozenset(n.value for s in statements for n in ast.walk(s) if isinstance(n, ast.Constant))


def _named_in_string(module: Module, name: str) -> str | None:
    """A file that says `patch("pkg.module.name")`, or gets the module by a computed import."""
    project = module.project
    last = stem(module.path).rpartition("/")[2]
    quoted = rf"""(?:\b{re.escape(last)}\.|\}}\.|[,+]\s*["']\.?){re.escape(name)}(?:\.[\w.]+)?["']"""
    for path in project.fact("names in strings", lambda: _names_in_strings(project)).get(name, ()):
        text = project.text(path)
        if path == module.path or not re.search(rf"\b{re.escape(last)}\b", text):
            continue
        loads_by_name = any(word in text for word in _BY_NAME[2:]) and re.search(
            rf"""{re.escape(last)}(\.py)?["']""", text
        )
        if (
            re.search(quoted, text)
            or re.search(rf"{re.escape(last)} import [\w, ]*\b{re.escape(name)}\b[^\n#]*['\"]", text)
            or (loads_by_name and f".{name}" in text)
        ):
            return path
    return None


def _changed_by_test(module: Module, name: str) -> str | None:
    """A test that gets the module from a fixture and sets the name, or says `patch.multiple(..., NAME=1)`."""
    project = module.project

    def set_by_tests() -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in filter(project.layout.is_test, project.python_files):
            text = project.text(path)
            pattern = r"(\w+) ?=(?!=)" if "patch.multiple" in text else r"(?<!self)\.(\w+) =(?!=)"
            for each in set(re.findall(pattern, text)):
                index[each].append(path)
        return index

    last = stem(module.path).rpartition("/")[2]
    tests = project.fact("set by tests", set_by_tests).get(name, ())
    return next((path for path in tests if re.search(rf"\b{re.escape(last)}\b", project.text(path))), None)


def _names_in_strings(project: Project) -> dict[str, list[str]]:
    index = defaultdict(list)
    for path in project.python_files:
        text = project.text(path)
        if not any(word in text for word in (*_BY_NAME, " -c ")):
            continue
        names = {name for string in _QUOTED_PATH.findall(text) for name in string.split(".")}
        names.update(
            name for command in _COMMAND_IMPORT.findall(text) for name in re.findall(r"\w+", command)
        )
        if any(word in text for word in _BY_NAME[2:]):
            names.update(re.findall(r"\.(\w+)", text))
        for name in names:
            index[name].append(path)
    return index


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
