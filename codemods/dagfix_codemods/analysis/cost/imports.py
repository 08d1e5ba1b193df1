"""The imports that a file makes while it is parsed, and the parts of other packages that each loads."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from dagfix_codemods.airflow.discovery import folders_above
from dagfix_codemods.airflow.old_paths import current_path
from dagfix_codemods.analysis.index.locate import Locator
from dagfix_codemods.analysis.index.project import Module, Project, lasting, remembered
from dagfix_codemods.analysis.timing.loading import loads
from dagfix_codemods.analysis.timing.when import builds_graph, never_runs_in_airflow
from dagfix_codemods.libraries.import_costs import Parts, measured_parts
from dagfix_codemods.libraries.packages import parts_imported
from dagfix_codemods.regex import regex

_IMPORT = regex(r"(?:from|import) +([\w.]+)(?: +import[ (\s]+(\w+))?")


class Import(NamedTuple):
    """One name of an import statement."""

    alias: ast.alias
    #: The dotted name, if it comes from outside the project. For an old path of Airflow's, the provider's.
    name: str
    parts: Parts
    #: The project's files that it runs: a module, and the packages above it.
    files: tuple[str, ...]


def imported_name(module: Module, alias: ast.alias) -> str:
    """The dotted name that an alias loads, or "" if it is the project's own."""
    statement = module.parents[alias]
    if not all(isinstance(meaning, str) for meaning in module.import_meanings(alias)):
        return ""
    if isinstance(statement, ast.Import):
        return alias.name
    own = statement.level or module.project.locator.find(module.path, statement.module)
    return "" if own else f"{statement.module}.{alias.name}"


def import_of(module: Module, alias: ast.alias) -> Import:
    return _imports(module, module.project.locator)[alias]


@lasting
def _imports(module: Module, locator: Locator) -> dict[ast.alias, Import]:
    found = {}
    for statement in module.scopes.imports:
        source = getattr(statement, "module", None)
        for alias in statement.names:
            if files := module.files_loaded(statement, alias):
                found[alias] = Import(alias, "", Parts(), _with_packages(files, locator, module.path))
            else:
                name = f"{current_path(source, alias.name)}.{alias.name}" if source else alias.name
                name = "" if getattr(statement, "level", 0) else name
                found[alias] = Import(alias, name, parts_imported(name, module.settings), ())
    return found


def _with_packages(files: list[str], locator: Locator, importer: str) -> tuple[str, ...]:
    # A DAG folder is on sys.path, so it is not imported as a package.
    folders = takewhile(lambda folder: folder not in locator.dag_folders, folders_above(files[0]))
    every = dict.fromkeys((*files, *map(locator.file, folders)))
    return tuple(path for path in every if path and path != importer)


@remembered
def eager_imports(module: Module) -> list[Import]:
    """A file's notable parse-time imports: those outside any function, or in one that builds the graph."""
    found: list[Import] = []
    for statement in module.scopes.imports:
        function = module.scopes.function(statement) if statement.col_offset else None
        if function is None or builds_graph(module, function):
            imports = [import_of(module, alias) for alias in statement.names]
            imports = [each for each in imports if each.parts or each.files]
            found += imports if imports and not never_runs_in_airflow(module, statement) else ()
    return found


def parts_loaded(project: Project, paths: Iterable[str]) -> Parts:
    """What importing these files loads, through the project's other modules too."""
    files = {each for path in paths for each in (path, *loads(project, path))}
    return Parts().union(*(own_parts(project, path) for path in files))


def own_parts(project: Project, path: str) -> Parts:
    """What a file's own import statements load."""

    def find() -> Parts:
        module = project.module_or_none(path)
        return Parts().union(*(each.parts for each in (eager_imports(module) if module else ())))

    return project.fact(("own parts", path), find)


def statements_on_import(module: Module) -> list[ast.stmt]:
    """A file's top level, without what is under `if __name__ == "__main__"` or `if TYPE_CHECKING`."""
    found: list[ast.stmt] = []
    for statement in module.tree.body:
        is_skipped = isinstance(statement, ast.If) and never_runs_in_airflow(module, statement.body[0])
        found += statement.orelse if isinstance(statement, ast.If) and is_skipped else [statement]
    return found


def names_imported(project: Project) -> dict[str, frozenset[str]]:
    """The dotted names that each file may import, judged from its text."""
    return project.search(_imported_names, _imported_names)


def _imported_names(text: str) -> frozenset[str]:
    found = _IMPORT.findall(text)
    return frozenset(f"{current_path(source, name)}.{name}" if name else source for source, name in found)


def loaded_by_packages(project: Project) -> Parts:
    """What the packages other than Airflow that a project imports load. That may include providers."""

    def find() -> Parts:
        names = {name for each in names_imported(project).values() for name in each}
        return Parts().union(*(measured_parts(name) for name in names if not name.startswith("airflow.")))

    return project.fact("loaded by packages", find)
