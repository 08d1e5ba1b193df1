"""Has the DAG processor hold the `airflow.*` modules that parses need, by naming each in a DAG file.

The line goes below the import that loads the module anyway, so a task's process does nothing new.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from dagfix_codemods.airflow.config import pre_imports_modules
from dagfix_codemods.airflow.old_paths import TABLE_HOLDS_FROM
from dagfix_codemods.analysis.cost.imports import Import, eager_imports, import_of, names_imported, own_parts
from dagfix_codemods.analysis.cost.late_imports import (
    SENSOR_BASE,
    STANDARD_MODULES,
    files_loading_late,
    files_loading_sensors,
    late_import,
)
from dagfix_codemods.analysis.cost.parsed_helpers import is_needlessly_parsed
from dagfix_codemods.analysis.cost.processor import held_by_plugins, is_worthwhile, pre_importers, pre_imports
from dagfix_codemods.analysis.effects.environment import files_changing_process, process_changes
from dagfix_codemods.analysis.index.control_flow import is_conditional
from dagfix_codemods.analysis.index.import_graph import closure
from dagfix_codemods.analysis.index.project import Module, Project, Site
from dagfix_codemods.analysis.index.suppress import is_wanted
from dagfix_codemods.analysis.timing.loading import dag_files_loading
from dagfix_codemods.analysis.timing.when import MAYBE_PARSE, when
from dagfix_codemods.analysis.uses.checked_files import checked_as_text
from dagfix_codemods.analysis.uses.project_tests import tests_reaching
from dagfix_codemods.analysis.values.steps import To, steps
from dagfix_codemods.edits import AddBlock
from dagfix_codemods.fixes.imports.savings import can_move
from dagfix_codemods.fixes.move.movable import is_graph_block
from dagfix_codemods.fixes.places import end_of_imports, leading_imports
from dagfix_codemods.libraries.import_costs import UNMEASURED, Parts, measured_parts, milliseconds
from dagfix_codemods.libraries.packages import parts_imported

RULE, HELPER_RULE = "missing-pre-import", "parsed-helper"
_NOTE = "# Named here so that Airflow's DAG processor imports it once, and not on every parse.\n"
_EARLY = "the DAG processor will import it before your code has set environment variables"
_UNPINNED = "an Airflow before 2.7 may lack that module; set `airflow-version` if yours is later"
_PASS_THROUGH = ast.Module, ast.Expr, ast.Assign, ast.AnnAssign, ast.Return, ast.BinOp, ast.List, ast.Call
#: Airflow loads these only when asked.
_NOT_CORE = tuple(
    f"airflow.{name}" for name in ("providers", "operators", "sensors", "decorators", "contrib")
)
#: From here on, a few milliseconds in each parse outweigh the parse that is saved.
_MANY_PARSES = 5


class PreImport(NamedTuple):
    module: str
    parts: Parts
    #: The import that needs it: its file, and the line and column of the name.
    place: tuple[str, int, int]
    #: The DAG file that will name it.
    host: str
    #: Why the line is only probably right, or "".
    doubt: str = ""


def planned_pre_imports(project: Project) -> list[PreImport]:
    """The fewest lines that give what parses need, once files with no DAG are no longer scanned."""

    def plan() -> list[PreImport]:
        held, chosen = _held_for_good(project), []
        for each in sorted(
            (*_wanted(project, held), *_loaded_late(project)),
            key=lambda each: (bool(each.doubt), -milliseconds(each.parts), each.place),
        ):
            if is_worthwhile(each.parts - held):
                chosen.append(each)
                held |= each.parts
        named = {each.module for each in chosen}
        light = (*_light_but_shared(project), *_sensor_base(project))
        return chosen + [each for each in light if each.module not in named]

    return project.fact("planned pre-imports", plan) if pre_imports_modules(project.settings) else []


def pre_import_edit(project: Project, host: str, *, doubt: str = "") -> AddBlock:
    """The edit that adds all of one DAG file's pre-imports, so that every fix asks for the same one."""
    module = project.module(host)
    names = sorted(
        each.module for each in planned_pre_imports(project) if (each.host, each.doubt) == (host, doubt)
    )
    own = [s for s in module.scopes.imports if module.parents[s] is module.tree and module.is_own_import(s)]
    offset = max(
        [end_of_imports(module.source), *(module.source.line_start((s.end_lineno or 0) + 1) for s in own)]
    )
    note = _NOTE.replace(" it ", " them ") if names[1:] else _NOTE
    # An import sorter would lift it above the code that sets up the environment.
    comment = "# noqa: F401" + ("  # isort: skip" if _sets_up_process(project, host) else "")
    return AddBlock(host, offset, note + "".join(f"import {name}  {comment}\n" for name in names), 1)


def replacements_for(project: Project, path: str) -> list[AddBlock] | None:
    """The lines that make up for a file's pre-imports. None if some parse would get slower without them."""
    lost = _given_by(project, path) - _held_for_good(project)
    names = [name for name in pre_imports(project, path) if not _is_named_for_good(project, name)]
    if not names:
        return []
    if path in project.fact("kept for their pre-imports", lambda: _kept_for_pre_imports(project)):
        return None
    planned = _safe_pre_imports(project)
    hosts = (each.host for each in planned if each.module in names or is_worthwhile(each.parts & lost))
    return [pre_import_edit(project, host) for host in dict.fromkeys(hosts)]


def _safe_pre_imports(project: Project) -> list[PreImport]:
    return [each for each in planned_pre_imports(project) if not each.doubt]


def _given_by(project: Project, path: str) -> Parts:
    return Parts().union(*(parts_imported(name, project.settings) for name in pre_imports(project, path)))


def _kept_for_pre_imports(project: Project) -> set[str]:
    """Files with no DAG whose providers load what other parses import. One is enough for a package."""
    held = _held_for_good(project).union(*(each.parts for each in _safe_pre_imports(project)))
    kept = set()
    for path in sorted({path for paths in pre_importers(project).values() for path in paths}):
        lost = _given_by(project, path) - held
        for other in _files_importing(project, lost) if is_worthwhile(lost) else ():
            if is_worthwhile(own_parts(project, other) & lost) and _stays_parsed(project, other):
                kept.add(path)
                held |= lost
                break
    return kept


def _stays_scanned(project: Project, path: str) -> bool:
    rules = project.settings.rules
    may_go = (rules is None or HELPER_RULE in rules) and is_needlessly_parsed(project, path)
    return project.layout.is_scanned(path) and not may_go


def _stays_parsed(project: Project, path: str) -> bool:
    return any(_stays_scanned(project, each) for each in (path, *dag_files_loading(project, path)))


def _held_for_good(project: Project) -> Parts:
    """What the processor holds on behalf of the files that it will go on scanning."""

    def find() -> Parts:
        held = held_by_plugins(project)
        for name in pre_importers(project):
            parts = parts_imported(name, project.settings)
            if not parts <= held and _is_named_for_good(project, name):
                held |= parts
        return held

    return project.fact("held for good", find)


def _is_named_for_good(project: Project, name: str) -> bool:
    def find() -> bool:
        likeliest = sorted(
            pre_importers(project)[name], key=lambda path: bool(project.imports.edges_to(path))
        )
        return any(_stays_scanned(project, path) for path in likeliest)

    return project.fact(("named for good", name), find)


def _light_but_shared(project: Project) -> Iterator[PreImport]:
    """Pre-imports that would be lost, and that cost little each, but that many parses would pay for."""
    for name, paths in pre_importers(project).items():
        if not name.startswith(_NOT_CORE) or _is_named_for_good(project, name):
            continue
        payers = {payer for path in paths for payer in dag_files_loading(project, path)}
        for module in project.live_modules(paths if len(payers) >= _MANY_PARSES else ()):
            if host := _host(module):
                yield PreImport(name, Parts(), (module.path, 0, 0), host)
                break


def _loaded_late(project: Project) -> Iterator[PreImport]:
    paths = files_loading_late(project)
    named = (name for name in STANDARD_MODULES if name in pre_importers(project))
    is_missing = len(paths) > 1 and not any(_is_named_for_good(project, name) for name in named)
    for module in project.live_modules(paths if is_missing else ()):
        found = late_import(module)
        if found and is_wanted(module, RULE, found[0].lineno, None) and _host(module) == module.path:
            place = module.path, found[0].lineno, found[0].col_offset
            is_early = any(_sets_up_process(project, path) for path in paths)
            yield PreImport(found[1], Parts({found[1] + UNMEASURED}), place, module.path, _EARLY * is_early)
            return


def _sensor_base(project: Project) -> Iterator[PreImport]:
    paths = files_loading_sensors(project)
    for module in project.live_modules(paths):
        aliases = (alias for statement in leading_imports(module.source) for alias in statement.names)
        alias = next((each for each in aliases if import_of(module, each).name.startswith("airflow")), None)
        if alias and is_wanted(module, RULE, alias.lineno, None) and _host(module) == module.path:
            is_early = any(_sets_up_process(project, path) for path in paths)
            yield PreImport(
                SENSOR_BASE,
                Parts(),
                (module.path, alias.lineno, alias.col_offset),
                module.path,
                _EARLY * is_early,
            )
            return


def _files_importing(project: Project, parts: Parts) -> Iterator[str]:
    """The files that may import a worthwhile share of some parts, judged from their text."""
    for path, names in names_imported(project).items():
        if any(is_worthwhile(parts_imported(name, project.settings) & parts) for name in names):
            yield path


def _wanted(project: Project, held: Parts) -> Iterator[PreImport]:
    names = {name for each in names_imported(project).values() for name in each}
    missing = (
        Parts().union(*(parts_imported(n, project.settings) for n in names if n.startswith("airflow.")))
        - held
    )
    paths = [path for path in _files_importing(project, missing) if dag_files_loading(project, path)]
    for module in project.live_modules(paths):
        for each in eager_imports(module):
            if not each.name.startswith("airflow."):
                continue
            name = _module_name(module, each)
            parts = parts_imported(name, project.settings)
            if is_worthwhile(parts - held) and _is_needed(module, each) and (host := _host(module)):
                payers = dag_files_loading(project, module.path)
                is_early = name not in pre_importers(project) and any(
                    _may_set_up_first(payer, Site(module, each.alias)) for payer in payers
                )
                is_known = module.settings.is_pinned_from(*TABLE_HOLDS_FROM) or not _is_old_path(module, each)
                place = module.path, each.alias.lineno, each.alias.col_offset
                yield PreImport(
                    name, parts, place, host, _EARLY if is_early else "" if is_known else _UNPINNED
                )


def _is_old_path(module: Module, each: Import) -> bool:
    return not each.name.startswith(getattr(module.parents[each.alias], "module", ""))


def _is_needed(module: Module, each: Import) -> bool:
    """Whether the import stays, and its file cannot load without the provider."""
    if _is_old_path(module, each) and not module.settings.at_least(*TABLE_HOLDS_FROM):
        return False
    is_sure = _always_runs(module, module.parents[each.alias])
    return is_sure and is_wanted(module, RULE, each.alias.lineno, None) and not can_move(module, each)


def _always_runs(module: Module, node: ast.AST, callers: tuple[ast.AST, ...] = ()) -> bool:
    """Whether each import of the file runs a node, with nothing around it that could catch its error."""
    if is_conditional(module, node):
        return False
    for parent, _ in module.scopes.ancestors(node):
        if isinstance(parent, ast.FunctionDef):
            symbol = module.scopes.symbol_of[parent]
            reads = symbol.reads if len(symbol.bindings) == 1 and parent not in callers else []
            calls = (step.node for read in reads for step in steps(module, read) if step.to is To.CALLED)
            return any(_always_runs(module, call, (*callers, parent)) for call in calls)
        if not isinstance(parent, _PASS_THROUGH) and not is_graph_block(module, parent):
            return False
    return True


def _module_name(module: Module, each: Import) -> str:
    """The module that an import names.

    In `from a import b`, `b` is a module only if the table of costs has measured it as one.
    """
    source = each.name.rpartition(".")[0] if isinstance(module.parents[each.alias], ast.ImportFrom) else ""
    return source if source and measured_parts(source) == measured_parts(each.name) else each.name


def _host(module: Module) -> str | None:
    """A DAG file that surely loads a module, and can take the line."""
    project = module.project
    for path in dag_files_loading(project, module.path):
        may_host = _surely_loads(path, module) and _stays_scanned(project, path)
        host = project.module_or_none(path) if may_host else None
        if host is None or not _may_bind_airflow(host):
            continue
        if not any(tests_reaching(project, path, "sys.modules")) and not checked_as_text(host):
            return path
    return None


def _surely_loads(path: str, module: Module) -> bool:
    """Whether a file is a module, or leads to it by top-level imports alone."""
    project = module.project

    def step(importer: str) -> list[str]:
        return [edge.target for edge in project.imports.edges_from(importer) if edge.nested_at is None]

    return path == module.path or module.path in closure(path, step, project.fact("surely loaded", dict))


def _may_set_up_first(payer: str, imported: Site) -> bool:
    """Whether a DAG file's parse may change the environment before it comes to an import."""
    module, alias = imported
    project = module.project

    def is_later(other: Module, change: ast.expr) -> bool:
        if other.scopes.function(change) or module.parents[module.parents[alias]] is not module.tree:
            return False
        if other is module:
            return bool(alias.lineno < change.lineno)
        is_entry = other.path == payer and not project.imports.edges_to(payer)
        imports = (s for s in other.scopes.imports if other.parents[s] is other.tree)
        return is_entry and _surely_loads(payer, module) and all(s.lineno < change.lineno for s in imports)

    return not all(is_later(*change) for change in _sets_up_process(project, payer))


def _sets_up_process(project: Project, path: str) -> list[Site]:
    """The changes of the environment that a file's parse may make."""

    def find() -> list[Site]:
        loaded = {path, *project.imports.dependencies(path)}
        changing = project.live_modules(each for each in files_changing_process(project) if each in loaded)
        changes = (Site(each, node) for each in changing for node in process_changes(each))
        return [change for change in changes if when(*change) & MAYBE_PARSE]

    return project.fact(("sets up", path), find)


def _may_bind_airflow(host: Module) -> bool:
    symbol = host.scopes.top.symbols.get("airflow")
    return host.name_meanings(symbol or "airflow") in ((), ("airflow",)) or (
        symbol is None and "airflow" not in host.scopes.unbound
    )
