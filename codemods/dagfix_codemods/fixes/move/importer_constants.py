"""Moves a look-up from a settings module to the top of the modules that import its name.

Each of them gets `NAME = get_name()` below its imports. So every process that can read the name still fetches
it while its file is parsed, and still has it as a global, whatever its tasks then do with it. Only the DAG
files that cannot read it stop paying.
"""

from __future__ import annotations

import ast
import re

from dagfix_codemods.analysis.effects.lookups import Lookup
from dagfix_codemods.analysis.effects.secrecy import secrecy
from dagfix_codemods.analysis.index.calls import last_name
from dagfix_codemods.analysis.index.project import Module, Project, Site, mentions, remembered
from dagfix_codemods.analysis.index.scopes import Symbol, bound_name
from dagfix_codemods.analysis.timing.error_handlers import import_handler
from dagfix_codemods.analysis.timing.loading import dag_files_loading, is_dag_file, loaders, policy_files
from dagfix_codemods.analysis.uses.dynamic_imports import loaders_of
from dagfix_codemods.analysis.uses.hidden_uses import exposures, sees_new_name
from dagfix_codemods.analysis.uses.patches import suite_files_spelling, taken_by_test
from dagfix_codemods.analysis.uses.project_tests import tests_reaching
from dagfix_codemods.analysis.uses.supplied_values import varied_by_test
from dagfix_codemods.analysis.uses.uses import uses
from dagfix_codemods.edits import AddBlock, Defer, Edit
from dagfix_codemods.fixes.move.accessor_form import accessor_for, accessor_name
from dagfix_codemods.fixes.move.hazards import doubt, hazard
from dagfix_codemods.fixes.move.movable import Movable, movable_despite_hidden_uses
from dagfix_codemods.fixes.places import (
    edit_import,
    end_of_imports,
    leading_imports,
    shares_line,
    spell_cache,
)
from dagfix_codemods.model import Fix

#: A line in each importer is worth it if this share of the DAG files that pay for the look-up then do not.
_LEAST_SPARED = 1 / 3
_LISTS_NAMES = ("globals()", "locals()", "vars(", "dir(", "sys.modules")


def fetch_in_importers(site: Site, found: Lookup) -> Fix | None:
    module, call = site
    statement, symbol = module.scopes.statement(call), _constant_for_others(site)
    if symbol is None or not _spares_enough(module, symbol) or not _is_only_imported(module, symbol):
        return None
    movable = movable_despite_hidden_uses(module, statement)
    if not isinstance(movable, Movable) or movable.symbols != [symbol]:
        return None
    # An operator's argument may hand a secret to another DAG, which would no longer mask it.
    if movable.is_read_early and secrecy(module, found):
        return None
    if hazard(module, movable, True) or doubt(module, movable) or varied_by_test(module):
        return None
    name, cache = accessor_name(module, symbol), spell_cache(module)
    if name is None or cache is None:
        return None
    # `eval` alone takes a name that it is given, and lists none.
    listing = (each for each, _ in uses(module, symbol).imports if mentions(each, _LISTS_NAMES))
    if any(sees_new_name(each, name, each.scopes.top) for each in listing):
        return None
    accessor = accessor_for(movable, symbol, name, cache[0])
    edits: list[Edit] = [*cache[1], Defer(module.path, module.source.span(statement), accessor=accessor)]
    for importer, alias in uses(module, symbol).imports:
        edits += (edit_import(importer, alias, remove=True, add=name), _assignment(importer, alias, name))
    # Another fix may move an importer's own import into a task.
    return Fix(f"Fetch it only in the modules that import it, through `{name}()`", (*edits,), goes_last=True)


def _constant_for_others(site: Site) -> Symbol | None:
    """The global that a look-up's statement sets, if it is in a helper that does not read it itself."""
    module, statement = site.module, site.module.scopes.statement(site.node)
    match statement:
        case ast.Assign([ast.Name() as target]) | ast.AnnAssign(ast.Name() as target):
            symbol = module.scopes.symbol_of[target]
            is_global = module.parents[statement] is module.tree and not module.scopes.function(site.node)
            if is_global and not symbol.reads and not is_dag_file(module.project, module.path):
                return symbol
    return None


def _spares_enough(module: Module, symbol: Symbol) -> bool:
    project = module.project
    payers = set(dag_files_loading(project, module.path))
    importers = [site.module.path for site in uses(module, symbol).imports]
    spared = payers.difference(*(dag_files_loading(project, path) for path in importers))
    return bool(importers and spared) and len(spared) >= len(payers) * _LEAST_SPARED


def _is_only_imported(module: Module, symbol: Symbol) -> bool:
    """Whether other files reach a name only by importing it, in modules that can each fetch it there."""
    known, project = uses(module, symbol), module.project
    edges = project.imports.edges_to(module.path)
    takers = [edge.importer for edge in edges if symbol.name in (edge.names or ())]
    return (
        len(known.imports) == len(takers) == len(set(takers))
        and all(isinstance(read.node, ast.Name) for read in known.reads)
        and not any(edge.names == ("*",) for edge in edges)
        and not known.doubts
        and all(_can_fetch(*site) for site in known.imports)
        and not _outlives_a_parse(module)
        and not any(exposures(*known.homes[0]))
        and not taken_by_test(module, symbol.name, _set_in_vain(project, symbol.name, takers))
    )


def _set_in_vain(project: Project, name: str, importers: list[str]) -> list[str]:
    """The test files that only assign `something.NAME`, if no test loads a module that would read it."""
    found = []
    for test in filter(None, map(project.module_or_none, suite_files_spelling(project, name))):
        stores = [node for node in test.scopes.attributes.get(name, ()) if isinstance(node.ctx, ast.Store)]
        is_plain = all(isinstance(test.parents[node], ast.Assign) for node in stores)
        if is_plain and len(stores) == len(re.findall(rf"\b{name}\b", test.source.text)):
            found.append(test.path)
    return [] if found and any(any(tests_reaching(project, path, "")) for path in importers) else found


def _can_fetch(importer: Module, alias: ast.alias) -> bool:
    """Whether an assignment below a module's imports can stand for one of them."""
    leading, source = leading_imports(importer.source), importer.source
    return (
        importer.parents[alias] in leading
        and len(importer.scopes.symbol_of[alias].bindings) == 1
        and not importer.star_imports
        and not shares_line(source, source.span(leading[-1]))
        # Linters want no import below it.
        and not any(isinstance(each, (ast.Import, ast.ImportFrom)) for each in _below_imports(importer))
        and _is_loaded_only_by_parses(importer.project, importer.path)
    )


def _is_loaded_only_by_parses(project: Project, path: str) -> bool:
    """Whether no task is the first to import a file, and no handler would swallow a missing key there."""
    is_test, eager = project.layout.is_test, loaders(project, path)
    return (
        not is_test(path)
        and all(each in eager or is_test(each) for each in project.imports.dependents(path))
        and all(is_test(by.importer) for each in (path, *eager) for by in loaders_of(project, each))
        and not import_handler(project, path)
    )


@remembered
def _outlives_a_parse(module: Module) -> bool:
    """Whether a plugin or policy loads a module, so that its look-ups are made once and not in each parse."""
    project = module.project
    files = (module.path, *loaders(project, module.path))
    return any(map(project.layout.is_plugin, files)) or module.path in policy_files(project)


def _below_imports(module: Module) -> list[ast.stmt]:
    body = module.tree.body
    return body[body.index(leading_imports(module.source)[-1]) + 1 :]


def _assignment(importer: Module, alias: ast.alias, accessor: str) -> AddBlock:
    name, source = bound_name(alias), importer.source
    offset = end_of_imports(source)
    match _below_imports(importer):
        case [ast.If(test, _, []) as block, *_] if last_name(test) == "TYPE_CHECKING":
            offset = source.line_start((block.end_lineno or 0) + 1)
    return AddBlock(importer.path, offset, f"{name} = {accessor}()\n", 1, name)
