"""Which imports are worth moving: those whose packages then really leave a parse.

Where several lines hold one package, moving some of them saves nothing. So each import is judged against what
a parse would still load once every import that can move has moved.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from dagfix_codemods.analysis.cost.imports import Import, eager_imports, loaded_by_packages, parts_loaded
from dagfix_codemods.analysis.cost.processor import (
    WORTHWHILE_SWEEP_MS,
    held_by_plugins,
    held_by_processor,
    is_worthwhile,
    plugin_files,
)
from dagfix_codemods.analysis.index.import_graph import closure
from dagfix_codemods.analysis.index.project import Module, Project, remembered
from dagfix_codemods.analysis.index.suppress import is_wanted
from dagfix_codemods.analysis.timing.loading import dag_files_loading, loads
from dagfix_codemods.causes import Cause
from dagfix_codemods.fixes.imports.helper_import import loads_something_heavy, pinned_files
from dagfix_codemods.fixes.imports.import_effects import is_read_on_import, is_unread
from dagfix_codemods.fixes.imports.move_import import move_import
from dagfix_codemods.libraries.import_costs import UNMEASURED, Parts, milliseconds
from dagfix_codemods.libraries.packages import heavy_package, is_heavy
from dagfix_codemods.model import Fix, Refusal

RULE = "heavy-import"
#: In files. A chain of this many fits on the stack.
_LONG_CHAIN = 150
_STAR = Refusal(
    Cause.STAR_IMPORT, "a function cannot hold `import *`", "import the names that the file needs one by one"
)


class _Kept(NamedTuple):
    """The imports of one file that cannot move."""

    parts: Parts
    files: frozenset[str]


class Candidate(NamedTuple):
    #: What it loads. For one of the project's own modules, what no fix inside that module takes away.
    parts: Parts
    remedy: Fix | Refusal


@remembered
def candidates(module: Module) -> dict[Import, Candidate]:
    """The imports of a file that are slow. What a plugin loads is held by every process, and stays."""
    if module.path in plugin_files(module.project):
        return {}
    found = ((each, _candidate(module, each)) for each in eager_imports(module))
    return {each: candidate for each, candidate in found if candidate}


def saves_something(module: Module, parts: Parts) -> bool:
    """Whether any parse that loads a file would be rid of a worthwhile share of these parts."""
    project = module.project
    freed = parts - held_by_plugins(project) - staying_parts(project, module.path)
    if _may_be_plugin(project, module.path) and any(
        is_worthwhile(freed & staying_parts(project, path)) for path in project.layout.scanned
    ):
        return False  # as a plugin, it holds them for that parse
    saved = (freed - staying_parts(project, payer) for payer in _payers(project, module.path))
    if not is_worthwhile(parts):
        return sum(map(milliseconds, saved)) >= WORTHWHILE_SWEEP_MS
    return is_worthwhile(freed) and any(map(is_worthwhile, saved))


def stays_loaded(module: Module, each: Import) -> bool:
    """Whether a file goes on loading an import's module, by another import that cannot move."""
    if each.files:
        return each.files[0] in staying_files(module.project, module.path)
    # In a module that the table lacks, a name in lower case is only guessed to be a slow submodule.
    source = each.name.rpartition(".")[0]
    return f"{source}{UNMEASURED}" in each.parts and any(
        other.name.rpartition(".")[0] == source and not can_move(module, other)
        for other in eager_imports(module)
        if module.parents[other.alias] is module.parents[each.alias]
    )


def is_held_by_provider(module: Module, parts: Parts) -> bool:
    """Whether the file's own operators load these parts anyway, as a pod's does `kubernetes`."""
    providers = (each.parts for each in eager_imports(module) if each.name.startswith("airflow."))
    return not is_worthwhile(parts.difference(*providers))


def leaves_with_its_importers(project: Project, path: str) -> bool:
    """Whether no parse would load a file any more, once the imports of it have moved into tasks."""
    return not any(path == payer or path in staying_files(project, payer) for payer in _payers(project, path))


def staying_parts(project: Project, path: str) -> Parts:
    """What importing a file would still load."""

    def find() -> Parts:
        _judge_far_end_first(project, path)
        return Parts().union(*(_kept(project, each).parts for each in (path, *staying_files(project, path))))

    return project.fact(("staying parts", path), find)


def staying_files(project: Project, path: str) -> set[str]:
    """The project's files that importing one would still run."""
    return closure(path, lambda each: _kept(project, each).files, project.fact("staying files", dict))


def _may_be_plugin(project: Project, path: str) -> bool:
    """Whether a file is in any `plugins` folder outside the DAG folder, which a deployment may mount."""
    return project.layout.is_plugin(path) and not project.layout.dag_folder(path)


def _payers(project: Project, path: str) -> Iterator[str]:
    if project.layout.is_scanned(path):
        yield path
    yield from dag_files_loading(project, path)


def _kept(project: Project, path: str) -> _Kept:
    known: dict[str, _Kept] = project.fact("kept imports", dict)
    if path not in known:
        module = project.module_or_none(path)
        kept = [each for each in eager_imports(module) if not can_move(module, each)] if module else []
        known[path] = _Kept(
            Parts().union(*(each.parts for each in kept)), frozenset().union(*(each.files for each in kept))
        )
    return known[path]


def _judge_far_end_first(project: Project, path: str) -> None:
    """Judges a chain of imports from its far end, since recursing along it could use up Python's stack."""
    pending = loads(project, path).difference(project.fact("kept imports", dict))
    if len(pending) > _LONG_CHAIN:
        for each in sorted(pending, key=lambda each: (len(loads(project, each)), each)):
            _kept(project, each)


def can_move(module: Module, each: Import) -> bool:
    """Whether `heavy-import` has a fix for an import, under these settings."""
    candidate = candidates(module).get(each)
    if candidate is None or isinstance(candidate.remedy, Refusal):
        return False
    if candidate.remedy.unsafe and not module.settings.unsafe_fixes:
        return False
    statement = module.parents[each.alias]
    return all(is_wanted(module, RULE, line, None) for line in (statement.lineno, each.alias.lineno))


def _candidate(module: Module, each: Import) -> Candidate | None:
    project = module.project
    if each.files:
        return _helper(module, each)
    if not each.name.startswith("airflow."):
        if not heavy_package(each.name, module.settings):
            return _light_but_shared(module, each)
        is_slow = is_worthwhile(each.parts - held_by_plugins(project))
        return Candidate(each.parts, _remedy(module, each.alias)) if is_slow else None
    # A provider that the processor holds stays, since other files may count on what it loads.
    if not is_heavy(each.parts - held_by_processor(project)) or is_read_on_import(module, each.alias):
        return None
    if each.parts <= loaded_by_packages(project):  # a move would save nothing, and a pre-import does
        return None
    remedy = _remedy(module, each.alias)
    return Candidate(each.parts, remedy) if isinstance(remedy, Fix) else None


def _light_but_shared(module: Module, each: Import) -> Candidate | None:
    """A light package as a candidate, if it can safely move, and adds up over the DAG files that load it."""
    project = module.project
    if not project.imports.edges_to(module.path) or is_unread(module, each.alias):
        return None
    parts = each.parts - held_by_processor(project)
    if milliseconds(parts) * len(dag_files_loading(project, module.path)) < WORTHWHILE_SWEEP_MS:
        return None
    remedy = None if is_read_on_import(module, each.alias) else _remedy(module, each.alias)
    return Candidate(parts, remedy) if isinstance(remedy, Fix) and not remedy.unsafe else None


def _helper(module: Module, each: Import) -> Candidate | None:
    """The import of a project's module as a candidate to move, if it holds a slow import that cannot."""
    project = module.project
    if each.files[0] in pinned_files(module) or any(
        module.path in loads(project, path) for path in each.files
    ):
        return None
    if not loads_something_heavy(project, each.files):
        return None
    # `saves_something` may keep the imports of what may be a plugin, so all that it loads counts.
    plugins = [path for path in each.files if _may_be_plugin(project, path)]
    parts = parts_loaded(project, plugins).union(*(staying_parts(project, path) for path in each.files))
    remedy = _remedy(module, each.alias) if is_heavy(parts - held_by_processor(project)) else None
    # Other refusals say no more than the helper's own finding does.
    is_news = isinstance(remedy, Fix) or (remedy is not None and remedy.cause == Cause.WRAPPER_REPEATS)
    return Candidate(parts, remedy) if remedy and is_news else None


def _remedy(module: Module, alias: ast.alias) -> Fix | Refusal:
    symbol = module.scopes.symbol_of.get(alias)
    return move_import(module, symbol) if symbol else _STAR
